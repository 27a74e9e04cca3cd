#!/usr/bin/env bats
# Patterns, adopt, root's volumes and inherit_volumes: each opens what it says, and no more.
# shellcheck disable=SC2016,SC2154 # The container's shell expands the scripts, and bats sets $output.

load ../lib/helpers
load ../lib/storage

setup_file() {
	make_app_image
	make_image second -c 'USER 1234:1235'
}

# grant_volume PATTERN [MEMBERS]: makes a writable grant for anyone the only one.
grant_volume() {
	configure_grants "{\"volume\": \"$1\", \"access\": \"rw\", \"identities\": \"any\"${2:+, $2}}"
}

data_of() {
	engine volume inspect --format '{{.Mountpoint}}' "$1"
}

# Prints the name of the volume that a container has.
volume_of() {
	engine container inspect --format '{{range .Mounts}}{{.Name}}{{end}}' "$1"
}

@test "a pattern fits no neighbour and no anonymous volume, and loses to an exact name" {
	configure_grants "$(grant_of volume 'ci-*-cache' rw)" "$(grant_of volume ci-main-cache ro)" "$(grant_of volume '*' ro '["7:7"]')"
	run_image app true -v ci-a-b-cache:/a -v ci--cache:/b -v xci-a-cache:/c -v ci-a-cache2:/d -v ci-cache:/e -v ci-main-cache:/f
	assert_each_refused mount-forbidden 'at /c' 'at /d' 'at /e' 'at /f'
	refute_contains 'at /a' && refute_contains 'at /b'

	grant_volume '*'
	shim_run --name owner -v /data app true
	run_image app true --volumes-from owner
	assert_refused mount-forbidden inherit_volumes
}

@test "adopt takes an empty volume, and none with content or with a host path behind it" {
	grant_volume 'v*' '"adopt": true'
	run_image app 'touch /data/file; stat -c %u:%g /data' -v v1:/data
	assert_output 1000:1001
	run_image second 'stat -c %u:%g /data; ! touch /data/other 2>/dev/null' -v v1:/data
	assert_output 1000:1001

	mkdir "$BATS_TEST_TMPDIR/empty"
	engine volume create -o type=none -o o=bind -o "device=$BATS_TEST_TMPDIR/empty" v2
	grant_volume v2 '"adopt": true'
	run_image app true -v v2:/data
	assert_refused mount-forbidden backed
	grant_volume v2 '"owner": "0:0"'
	run_image app true -v v2:/data
	assert_refused mount-forbidden backed
	configure_grants "$(grant_of path "$OUTSIDE" rw '"any"' 0:0)"
	run_image app true
	assert_refused config-invalid 'only for a "volume"'
}

@test "of two identities that race for a volume, one has it and all its files" {
	local round image pids
	grant_volume 'v*' '"adopt": true'
	for round in 1 2; do
		engine volume create "v$round"
		pids=()
		for image in app second; do
			shim_run --rm -v "v$round:/data" "$image" sh -c 'touch "/data/$IDSHIM_UID" || true' 3>&- &
			pids+=($!)
		done
		wait "${pids[@]}"
		assert_equal "$(ls "$(data_of "v$round")")" "$(stat -c %u "$(data_of "v$round")")"
	done
}

@test "an anonymous volume is inherited by the same image and identity alone, and its record goes with it" {
	local volume record
	shim_run --name before -v /data app true
	configure '{"inherit_volumes": true, "identity": {"source": "requested"}}'
	run_image app true -v "$(volume_of before):/data"
	assert_refused mount-forbidden

	shim_run --name first -v /data app sh -c 'echo kept >/data/file'
	volume=$(volume_of first)
	record=$(dirname "$(data_of "$volume")")/idshim.json
	assert_equal "$(jq .version "$record")" 1
	engine rm first
	run_image app 'cat /data/file' -v "$volume:/data"
	assert_output kept
	run_image app true --user 1234:1235 -v "$volume:/data"
	assert_refused mount-forbidden
	run_image second true --user 1000:1001 -v "$volume:/data"
	assert_refused mount-forbidden
	sed -i 's/"version":1/"version":2/' "$record"
	run_image app true -v "$volume:/data"
	assert_refused mount-forbidden

	engine ps -aq | xargs "$ENGINE" rm
	engine volume rm "$volume"
	[[ ! -e ${record%/*} ]]
}

@test "a working directory that is missing under /sandbox is the agent's, and one of the image's is not" {
	make_image shipped -c 'USER app' -c 'WORKDIR /sandbox/new/deep' --prepare 'mkdir -p sandbox/old'
	run_image shipped 'touch file; stat -c %u .. . /sandbox/old'
	assert_lines 1000 1000 0
	run_image shipped 'stat -c %u .' -w /sandbox/old
	assert_output 0
}
