#!/usr/bin/env bats
# Which of an engine's containers are left alone, and that a creator has no say in it.

load ../lib/helpers
load ../lib/callers
load ../lib/shared

setup_file() {
	make_shared_image
	make_image rooted
}

# Prints the path of the runtime state that idshim made when it started a container.
runtime_state_of() {
	find /run -xdev -name ".idshim-$(engine container inspect --format '{{.Id}}' "$1")"
}

@test "a container from before enforce_since is untouched, in start and exec, for life" {
	watch_idshim
	register_runtime "$WATCHED"
	engine_with "$REGISTERED" create --name old --stop-signal KILL -v "$BATS_TEST_TMPDIR:/host" rooted sleep 600
	watch_idshim "{\"enforce_since\": \"$(now)\"}"

	engine start old
	run engine exec old sh -c 'id -u; cat /proc/1/comm; ls /host/before'
	assert_output $'0\nsleep\n/host/before'
	run shim_run --rm rooted true
	assert_refused user-missing

	watch_idshim
	engine restart old
	run engine exec --user 5:6 old sh -c 'id -u; id -g'
	assert_output $'5\n6'
	assert_untouched
	assert_equal "$(grep -oE '(create|exec) --' "$BATS_TEST_TMPDIR/behind.log" | tr -d ' -' | xargs)" \
		'create exec create exec'
}

@test "an exec without a runtime state runs only in a legacy container, and a record outweighs enforce_since" {
	shim_create --name old rooted sleep 600
	shim_run -d --name managed app sleep 600
	configure "{\"enforce_since\": \"$(now)\"}"
	engine start old
	rm "$(runtime_state_of old)" "$(runtime_state_of managed)"

	run engine exec old id -u
	assert_output 0
	run engine exec --user 0 managed echo agent ran
	assert_refused record-invalid
	refute_contains 'agent ran'

	# The refusal's advice works.
	engine restart managed
	run engine exec managed sh -c "$CREDENTIALS"
	assert_output "$(agent_credentials 1000 1001 app)"
}

@test "no annotation, label, variable or name exempts a container or changes its identity" {
	local pair flags=(--name buildah1 --hostname k8s.io)
	echo '{"enforcement": "audit"}' >"$BATS_TEST_TMPDIR/audit.json"
	for pair in io.container.manager=cri-o io.kubernetes.cri-o.ContainerType=container \
		io.kubernetes.cri.container-type=container io.kubernetes.pod.name=web pod-name=web pod-id=1 \
		io.idshim.enforce=false io.idshim.image-user=1234:1235 IDSHIM_IMAGE_USER=1234:1235 \
		KUBERNETES_SERVICE_HOST=localhost CONTAINERD_NAMESPACE=k8s.io BUILDAH_ISOLATION=oci \
		"IDSHIM_CONFIG=$BATS_TEST_TMPDIR/audit.json"; do
		flags+=(--label "$pair" --env "$pair")
		# Docker 20 has no way to set an annotation.
		[[ $SETUP == docker-* ]] || flags+=(--annotation "$pair")
	done

	run shim_run --rm "${flags[@]}" app sh -c "$CREDENTIALS"
	assert_output "$(agent_credentials 1000 1001 app)"
	run shim_run --rm "${flags[@]}" rooted echo agent ran
	assert_refused user-missing
}

@test "records that idshim cannot read are engine-unreadable, and the container starts once they can be" {
	local record damage
	write_damager "$BATS_TEST_TMPDIR/damager"
	register_runtime "$BATS_TEST_TMPDIR/damager"
	engine_with "$REGISTERED" create --name box app id -u
	record=$(engine_record box)
	echo "$record" >"$BATS_TEST_TMPDIR/damager.target"

	for damage in 's/.$//' 's/"created":"/&x/I' 's/"\(image\|digest\)":"/&x/Ig'; do
		echo "$damage" >"$BATS_TEST_TMPDIR/damager.sed"
		run engine start -a box
		assert_refused engine-unreadable "${record%/*}"
	done
	rm "$BATS_TEST_TMPDIR/damager.sed"
	run engine start -a box
	assert_output 1000
}
