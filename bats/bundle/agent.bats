#!/usr/bin/env bats
# What the agent holds, and what it is given.
# shellcheck disable=SC2016 # Scripts for containers and jq filters have variables of their own.

load ../lib/helpers
load ../lib/agent

setup() {
	bundle_setup
}

@test "the agent holds no capability that the spec offers, and keeps the bounding set" {
	edit_bundle "$BUNDLE" '["CAP_SETUID", "CAP_NET_RAW"] as $set | .process.noNewPrivileges = false |
		.process.capabilities = {bounding: $set, effective: $set, permitted: $set, inheritable: $set, ambient: $set}'
	run_bundle
	assert_agent 1000 1001
	assert_equal "$(status_field CapBnd)" 0000000000002080
}

@test "what the supervisor borrowed is not in the agent's bounding set" {
	edit_bundle "$BUNDLE" '.process.capabilities = {}'
	run_bundle
	assert_agent 1000 1001
	assert_equal "$(status_field CapBnd)" 0000000000000000
}

@test "a setuid and setgid program gains nothing, though it does without idshim" {
	install -m 6755 "$(probe effective-ids)" "$ROOTFS/bin/sudo"
	bundle_script sudo '.process.noNewPrivileges = false'
	run bare run --bundle "$BUNDLE" box
	assert_output 0:0
	run_bundle
	assert_output 1000:1001
}

@test "a program with file capabilities runs, and gains none" {
	cp /bin/busybox "$ROOTFS/tmp/grep"
	setcap cap_net_bind_service=ep "$ROOTFS/tmp/grep"
	bundle_script "/tmp/$REPORT"
	run_bundle
	assert_agent 1000 1001
}

@test "neither the agent nor an exec can make a user namespace, by any call or ABI" {
	cp "$(probe userns)" "$ROOTFS/bin/userns"
	bundle_script userns
	run_bundle
	assert_no_user_namespaces
	start_idle_bundle
	run shim exec box userns
	assert_no_user_namespaces
}

@test "allow_user_namespaces lets each of those calls through" {
	cp "$(probe userns)" "$ROOTFS/bin/userns"
	configure '{"allow_user_namespaces": true}'
	bundle_script userns
	run_bundle
	assert_line {unshare,unshare-with-mounts,clone,clone3}=ok
	[[ $HOSTTYPE != x86_64 ]] || assert_line i386-{unshare,clone}=ok i386-clone3=EINVAL
}

@test "the spec's own seccomp filter still holds" {
	bundle_script 'chmod 700 /sandbox' '.linux.seccomp = {defaultAction: "SCMP_ACT_ALLOW",
		syscalls: [{names: ["chmod", "fchmodat"], action: "SCMP_ACT_ERRNO"}]}'
	run_bundle
	assert_status 1
	assert_contains 'Operation not permitted'
}

@test "a call that was lent to the supervisor is denied to the agent and to an exec, as the profile says" {
	local filter='.linux.seccomp = {defaultAction: "SCMP_ACT_ALLOW",
		syscalls: [{names: ["kill"], action: "SCMP_ACT_ERRNO", errnoRet: 28}]}'
	bundle_script 'kill -0 $$' "$filter"
	run_bundle
	assert_contains 'No space left'
	start_idle_bundle
	run shim exec box sh -c 'kill -0 $$'
	assert_contains 'No space left'
	shim kill box TERM
	wait_for process_gone "$SUPERVISOR"
}

@test "a startContainer hook runs as the agent" {
	edit_bundle "$BUNDLE" '.process.args = ["cat", "/tmp/report"] |
		.hooks.startContainer = [{path: "/bin/sh", args: ["sh", "-c", "cat >/dev/null; \($report) >/tmp/report"]}]' \
		--arg report "$REPORT"
	run_bundle
	assert_agent 1000 1001
}

@test "the protected variables replace every one of the same name, and no other" {
	bundle_declares app:staff
	edit_bundle "$BUNDLE" '.process.args = ["env"] | .process.env += ["HOME=/root", "HOME=/again", "USER=root",
		"LOGNAME=root", "IDSHIM_UID=0", "IDSHIM_GID=0", "IDSHIM_SOURCE=fixed", "IDSHIM_IMAGE_ID=forged",
		"IDSHIM_IMAGE_USER=root", "HOMEPAGE=a=b", "USE=", "IDSHIM_AGENT_HOME=/smuggled"]'
	run_bundle
	assert_equal "$(sort <<<"$output")" "$(printf '%s\n' PATH=/bin HOME=/sandbox USER=app LOGNAME=app \
		IDSHIM_UID=1000 IDSHIM_GID=50 IDSHIM_SOURCE=image IDSHIM_IMAGE_ID= IDSHIM_IMAGE_USER=app:staff \
		HOMEPAGE=a=b USE= IDSHIM_AGENT_HOME=/smuggled | sort)"
}

@test "USER is the UID for a numeric declaration, and in fixed mode" {
	bundle_script 'echo $USER $LOGNAME $IDSHIM_SOURCE $IDSHIM_IMAGE_USER'
	run_declared 1000
	assert_output '1000 1000 image 1000'
	configure '{"identity": {"source": "fixed", "uid": 1500, "gid": 1501}}'
	run_declared app
	assert_output '1500 1500 fixed app'
}

@test "loader variables reach the agent, and are not in the supervisor's environment" {
	local variables=(LD_PRELOAD=/evil.so LD_LIBRARY_PATH=/tmp GLIBC_TUNABLES=glibc.malloc.perturb=1)
	bundle_script 'env; echo ready; exec sleep 600' ".process.env += (\"${variables[*]}\" | split(\" \"))"
	start_bundle
	wait_for grep -qx ready "$BUNDLE/output"
	run cat "$BUNDLE/output"
	assert_line "${variables[@]}"
	run grep -zE '^(PATH=|LD_|GLIBC_)' "/proc/$SUPERVISOR/environ" --count
	assert_output 1
	run shim exec --env LD_AUDIT=/more.so box env
	assert_line "${variables[@]}" LD_AUDIT=/more.so
}

@test "with no capabilities, the agent starts in a directory that only it may enter" {
	install -d -o 1000 -g 1001 -m 700 "$ROOTFS/home/app/private" "$ROOTFS/home/app/private/below"
	bundle_script 'touch mine && pwd' '.process.capabilities = {} | .process.cwd = "/home/app/private/below"'
	run_bundle
	assert_output /home/app/private/below
}

@test "a working directory through a descriptor of /proc is refused" {
	edit_bundle "$BUNDLE" '.process.cwd = "/proc/self/fd/7"'
	run_bundle
	assert_refused path-reserved /proc/self/fd/7
}

@test "the spec's umask, limits and host name reach the agent" {
	bundle_script 'umask; ulimit -n; hostname' '.process.user.umask = 63'
	run_bundle
	assert_output $'0077\n1024\nbundle'
}
