#!/usr/bin/env bats
# Podman's other verbs, on a managed container.

load ../lib/helpers
load ../lib/shared

setup_file() {
	make_shared_image
}

@test "cp and commit see the workspace" {
	shim_run -d --name box app sleep 600
	assert_cp_works
	assert_commit_works
}

@test "top, pause and update reach the runtime" {
	shim_run -d --name box app sleep 600
	wait_for engine exec box pidof sleep
	run engine top box user comm
	assert_equal "$(xargs <<<"$output")" 'USER COMMAND root idshim-init app sleep'
	assert_pause_works
	assert_update_works
}

@test "a clone gets the default runtime, so only idshim as the default keeps it managed" {
	shim_create --name box app id -G
	run engine container clone --run box plain
	assert_equal "$(engine container inspect --format '{{.OCIRuntime}}' plain)" "${RUNTIME##*/}"
	printf '[engine]\nruntime = "idshim"\n' | install -D /dev/stdin /etc/containers/containers.conf.d/default.conf
	engine container clone box kept
	rm -r /etc/containers/containers.conf.d
	run engine start -a kept
	assert_output 1001
}

@test "--group-add keep-groups is refused" {
	run shim_run --rm --group-add keep-groups app true
	assert_refused user-override keep-groups
}

@test "rootful keep-id runs, where Podman has it" {
	make_image groupless -c 'USER 1000:1001' --prepare ': >etc/group'
	run bare_run --rm --userns keep-id groupless true
	if ((status == 0)); then
		run shim_run --rm --userns keep-id groupless id -G
		assert_output 1001
	else
		assert_contains 'only supported in rootless mode'
	fi
}
