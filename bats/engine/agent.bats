#!/usr/bin/env bats
# What the agent holds under an engine's flags.
# shellcheck disable=SC2016 # Scripts for containers and jq filters have variables of their own.

load ../lib/helpers
load ../lib/agent

setup_file() {
	make_app_image
}

@test "the bounding set is the engine's, and added capabilities are not held" {
	local flags=(--rm --cap-add SYS_ADMIN --cap-drop SETUID agent-app sh -c "$REPORT") bounding
	run bare_run "${flags[@]}"
	assert_success
	bounding=$(status_field CapBnd)
	run shim_run "${flags[@]}"
	assert_agent 1000 1001
	assert_equal "$(status_field CapBnd)" "$bounding"
}

@test "under --cap-drop ALL the agent starts in its private WORKDIR, with an empty bounding set" {
	import_image agent-user 'chmod 700 home/app' -c 'USER app' -c 'WORKDIR /home/app'
	run shim_run --rm --cap-drop ALL agent-user sh -c "touch mine && pwd && $REPORT"
	assert_agent 1000 1001
	assert_line /home/app CapBnd:$'\t'0000000000000000
}

@test "user namespaces are denied with the engine's filter and without it" {
	import_image agent-user "cp '$(probe userns)' bin/userns" -c 'USER app'
	run shim_run --rm --security-opt seccomp=unconfined agent-user userns
	assert_no_user_namespaces
	run shim_run --rm --cap-add SYS_ADMIN agent-user userns
	assert_no_user_namespaces
}

@test "the protected variables beat the image's and the creator's, and LD_PRELOAD is the agent's alone" {
	import_image agent-user '' -c 'USER app' -c 'ENV HOME=/root' -c 'ENV IDSHIM_UID=0' -c 'ENV LD_PRELOAD=/evil.so' \
		-c 'VOLUME /data' -c 'WORKDIR /data/work'
	run shim_run --rm --env USER=root --env LOGNAME=root --env IDSHIM_SOURCE=fixed --env GLIBC_TUNABLES=a=b agent-user env
	assert_success
	assert_line HOME=/sandbox USER=app LOGNAME=app IDSHIM_{UID=1000,GID=1001,SOURCE=image,IMAGE_USER=app} \
		LD_PRELOAD=/evil.so GLIBC_TUNABLES=a=b
	refute_contains root
	# A loader that saw the variable, in the supervisor or in the volume's hook, would complain.
	refute_contains ld.so
}

@test "the workspace is the agent's under --read-only, and what the image has in it keeps its owner" {
	import_image agent-user 'mkdir sandbox; touch sandbox/keep' -c 'USER app'
	run shim_run --rm --read-only agent-user sh -c 'cd && touch new && stat -c %u:%g . keep new'
	assert_output $'1000:1001\n0:0\n1000:1001'
}

@test "a WORKDIR through a descriptor of /proc is refused" {
	import_image agent-user '' -c 'USER app' -c 'WORKDIR /proc/self/fd/7'
	run shim_run --rm agent-user true
	assert_refused path-reserved /proc/self/fd/7
}
