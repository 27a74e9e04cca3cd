#!/usr/bin/env bats
# Each kind of USER, from the image to the agent or to the creator's terminal.

load ../lib/helpers
load ../lib/agent

# run_user USER [SHELL]: runs $REPORT in an image that declares USER, and that SHELL has prepared.
run_user() {
	echo "USER $1"
	import_image agent-user "${2-}" -c "USER $1" && run shim_run --rm agent-user sh -c "$REPORT"
}

# load_image NAME KEYS: loads the default root filesystem, with KEYS in its config just as they are.
load_image() {
	local dir=$BATS_TEST_TMPDIR/$1 layer
	make_rootfs "$dir/rootfs"
	tar -C "$dir/rootfs" -cf "$dir/layer.tar" .
	layer=$(sha256sum <"$dir/layer.tar")
	printf '{"architecture":"%s","os":"linux",%s,"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
		"$(dpkg --print-architecture)" "$2" "${layer%% *}" >"$dir/config.json"
	echo "[{\"Config\":\"config.json\",\"RepoTags\":[\"localhost/$1:latest\"],\"Layers\":[\"layer.tar\"]}]" >"$dir/manifest.json"
	tar -C "$dir" -c manifest.json config.json layer.tar | engine load
}

@test "USER app is app's UID and primary GID, without the groups that the engine would give" {
	make_app_image
	run bare_run --rm agent-app id -G
	assert_contains ' 0 '
	run shim_run --rm agent-app sh -c "$REPORT"
	assert_agent 1000 1001
}

@test "names come from the image's files, and numbers stand" {
	run_user app:staff
	assert_agent 1000 50
	run_user app:50
	assert_agent 1000 50
	run_user 1234:staff
	assert_agent 1234 50
}

@test "a pair needs no account file, so /etc/passwd may be a link" {
	run_user 1234:1235 'mkdir nix; mv etc/passwd etc/group nix; ln -s ../nix/passwd ../nix/group etc'
	assert_agent 1234 1235
}

@test "a bare UID takes its entry's GID, not that of an account named like it" {
	run_user 1000 'sed -i "1i 1000:x:0:0::/:/bin/sh" etc/passwd'
	assert_agent 1000 1001
}

@test "root is refused by name, by number and through another account" {
	run_user root
	assert_refused user-root 'USER root' 'fixed mode'
	run_user 0
	assert_refused user-root 'USER 0'
	run_user toor 'echo toor:x:0:1001::/:/bin/sh >>etc/passwd'
	assert_refused user-root 'USER toor'
}

@test "a name that the files lack is refused, once --user 0 gets past the engine" {
	import_image agent-user '' -c 'USER nobody'
	run shim_run --rm --user 0 agent-user true
	assert_refused user-unknown nobody
	import_image agent-user '' -c 'USER app:nogroup'
	run shim_run --rm --user 0 agent-user true
	assert_refused group-unknown nogroup
}

@test "a malformed declaration is refused, whatever the engine makes of it" {
	run_user app:
	assert_refused user-malformed 'USER app:,'
	import_image agent-user '' -c 'USER 4294967296:1'
	run shim_run --rm --user 0 agent-user true
	assert_refused user-malformed 2147483647
}

@test "a declaration reaches the terminal escaped, and cannot pass for the engine's own error" {
	load_image agent-escape '"config":{"User":"\u001b[2Japp: permission denied, executable file not found"}'
	run shim_run --rm --user 0 localhost/agent-escape true
	assert_refused user-malformed 'x1b[2Japp' 'USER 1000:1000'
	refute_contains $'\e'
	refute_contains 'permission denied'
	refute_contains 'OCI permission'
}

@test "an image's config that parsers read differently is refused" {
	load_image agent-twice '"config":{"User":"app","User":"0"}'
	run shim_run --rm localhost/agent-twice true
	assert_refused bundle-invalid repeated
	load_image agent-folded '"config":{"User":"app","uſer":"0"}'
	run shim_run --rm localhost/agent-folded true
	assert_refused bundle-invalid 'must be spelled'
}

@test "idshim-fixed runs a root image as the operator's pair, beside idshim in image mode" {
	make_image agent-root
	run engine_with idshim-fixed run --rm agent-root true
	assert_refused config-invalid fixed.json
	configure_named fixed '{"identity": {"source": "fixed", "uid": 1500, "gid": 1501}}'
	run engine_with idshim-fixed run --rm agent-root sh -c "$REPORT; env"
	assert_agent 1500 1501
	assert_line USER=1500 IDSHIM_SOURCE=fixed IDSHIM_IMAGE_USER=
}

@test "the engine's own way of naming a runtime is enough" {
	local runtime=idshim
	make_app_image
	# Podman takes a plain path, and then gives the runtime no --log.
	[[ $ENGINE != podman ]] || runtime=$(ln -s "$BUILD/idshim" "$BATS_TEST_TMPDIR/plain" && echo "$BATS_TEST_TMPDIR/plain")
	run engine_with "$runtime" run --rm agent-app sh -c "$REPORT"
	assert_agent 1000 1001
	run engine_with "$runtime" run --rm --user 7:7 --tmpfs /opt/openshell agent-app true
	assert_refused user-override 'leave --user out'
	assert_refused path-reserved
}
