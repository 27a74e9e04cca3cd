#!/usr/bin/env bats
# The identity record, from the first start to rm.
# shellcheck disable=SC2016 # Scripts for containers and jq filters have variables of their own.

load ../lib/helpers
load ../lib/agent

# remove_image ID: Podman keeps an image that a container uses, so there only its config goes.
remove_image() {
	if [[ $ENGINE == docker ]]; then
		engine rmi --force "$1"
	else
		rm "$STORE"/*-images/"$1/=$(printf 'sha256:%s' "$1" | base64 -w0)"
	fi
}

# Succeeds once the health check has reported since the last start.
checked() {
	[[ $ENGINE == docker ]] || engine healthcheck run box || return
	[[ -f /proc/$1/root/dev/shm/health ]]
}

# assert_all_alike: the first process, an exec and the health check of `box` are 1000:1001.
assert_all_alike() {
	local pid process
	pid=$(container_pid box)
	engine exec box sh -c "report >/dev/shm/exec"
	wait_for checked "$pid"
	wait_for test -f "/proc/$pid/root/dev/shm/first"
	for process in first exec health; do
		run cat "/proc/$pid/root/dev/shm/$process"
		assert_agent 1000 1001
		assert_line USER=app HOME=/sandbox IDSHIM_SOURCE=image "IDSHIM_IMAGE_ID=$(jq -r .image_id "$(engine_records)")"
		assert_equal "$(status_field CapBnd)" 0000000000002000
		rm "/proc/$pid/root/dev/shm/$process"
	done
}

@test "first process, exec and health check are alike, also after all that they came from has changed" {
	local image record interval=300ms
	# Podman's timers need systemd.
	[[ $ENGINE == docker ]] || interval=disable
	import_image agent-moving "chmod 666 etc/passwd; printf '#!/bin/sh\n%s\nenv\n' '$REPORT' >bin/report; chmod 755 bin/report" \
		-c 'USER app'
	image=$(image_id agent-moving)
	shim_run --detach --name box --cap-drop ALL --cap-add NET_RAW --health-interval "$interval" \
		--health-cmd 'cd /dev/shm; report >h; mv h health' agent-moving sh -c 'cd /dev/shm; report >f; mv f first; exec sleep 600'
	assert_all_alike
	record=$(engine exec box sh -c 'echo app:x:0:0::/:/bin/sh >/etc/passwd && cat /run/openshell/identity.json')
	assert_equal "$record" "$(<"$(engine_records)")"
	jq -e '(.image_id | test("^sha256:[0-9a-f]{64}$")) and del(.image_id) == {version: 1, source: "image",
		declaration: "app", uid: 1000, gid: 1001, supplementary_gids: [], presentation_user: "app", rule: null, home: "/sandbox"}' <<<"$record"

	engine stop -t 120 box
	import_image agent-moving '' -c 'USER 7:7'
	remove_image "$image"
	configure '{"identity": {"source": "fixed", "uid": 1500, "gid": 1500}, "enforcement": "audit"}'
	engine start box
	assert_all_alike
	assert_equal "$(<"$(engine_records)")" "$record"
	engine rm --force box
	[[ $ENGINE == docker ]] || engine rmi "$image"
}

@test "a tag that moves between create and start changes nothing, and image_id is the config's digest" {
	local digest
	import_image agent-moving '' -c 'USER app'
	engine save agent-moving >"$BATS_TEST_TMPDIR/image.tar"
	digest=$(tar -xOf "$BATS_TEST_TMPDIR/image.tar" manifest.json | jq -r '.[0].Config' | grep -oE '[0-9a-f]{64}')
	shim_create --name box agent-moving sh -c "$REPORT; env"
	import_image agent-moving '' -c 'USER 7:7'
	run engine start --attach box
	assert_agent 1000 1001
	assert_line "IDSHIM_IMAGE_ID=sha256:$digest"
}

@test "a damaged record or an unknown version stops a restart, and the record goes with rm" {
	local record good
	make_app_image
	shim_run --name box agent-app sh -c "$REPORT"
	record=$(engine_records) && good=$(<"$record")
	echo "${good:0:30}" >"$record"
	run engine start --attach box
	assert_refused record-invalid 'create it again'
	jq '.version = 2' <<<"$good" >"$record"
	run engine start --attach box
	assert_refused record-invalid version
	jq '.later = true' <<<"$good" >"$record"
	run engine start --attach box
	assert_agent 1000 1001
	engine rm box
	[[ ! -e ${record%/guest/*} ]]
}

@test "a refused first start leaves no record, so the same container starts once the cause is gone" {
	make_image agent-root
	run shim_run --name box agent-root sh -c "$REPORT"
	assert_refused user-missing
	assert_equal "$(engine_records)" ''
	configure '{"identity": {"source": "fixed", "uid": 1500, "gid": 1501}}'
	run engine start --attach box
	assert_agent 1500 1501
	configure
	run engine start --attach box
	assert_agent 1500 1501
}
