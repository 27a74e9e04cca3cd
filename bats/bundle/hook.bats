#!/usr/bin/env bats
# idshim-hook in a plain bundle: alone, and with the runtime.
# shellcheck disable=SC2016 # Scripts and filters expand later.

load ../lib/helpers
load ../lib/storage

# What a process must already be, where nothing rewrites it.
CONFINED='.process.capabilities = {}'

# run_hooked STAGE [FILTER]: `run`s a confined process under $RUNTIME and the hook alone.
run_hooked() {
	run_spec_bare 'touch /tmp/ran; id -u' "$CONFINED | hook(\"$1\") | ${2:-.}"
}

# The hook refused with this code and these texts, and the process never ran.
assert_stopped() {
	assert_refused "$@" || return
	[[ ! -e $BUNDLE/rootfs/tmp/ran ]] || fail "the process ran"
}

@test "a process that is already confined passes, at both stages" {
	run_hooked createRuntime
	assert_output 1000
	run_hooked prestart '.process.user.additionalGids = [1001]'
	assert_output 1000
}

@test "identity, storage and paths get the runtime's verdicts, at both stages" {
	local stage
	for stage in createRuntime prestart; do
		run_hooked "$stage" '.process.user = {uid: 0, gid: 0}'
		assert_stopped user-root
		run_hooked "$stage" 'bind("/data") | tmpfs("/opt") | .linux.namespaces -= [{type: "ipc"}]'
		assert_stopped mount-forbidden "$OUTSIDE at /data"
		assert_stopped path-reserved 'mount /opt overlaps'
		assert_stopped host-access 'IPC namespace'
	done
}

@test "a process that is not confined is refused, with the flags to add" {
	local flags='--user 1000:1001 --cap-drop ALL --security-opt no-new-privileges'
	run_hooked createRuntime '.process.user.additionalGids = [10]'
	assert_stopped user-override 'has supplementary groups' "$flags"
	run_hooked createRuntime '.process.capabilities = {bounding: ["CAP_KILL"], inheritable: ["CAP_KILL"]}'
	assert_stopped user-override 'holds capabilities'
	run_hooked createRuntime '.process.noNewPrivileges = false'
	assert_stopped user-override 'may gain privileges'
	run_hooked createRuntime '.annotations["io.idshim.image-user"] = "app" | .process.user.uid = 1234'
	assert_stopped user-override 'runs as 1234:1001' "$flags"
	configure_fixed
	run_hooked createRuntime
	assert_stopped user-override '--user 1500:1500'
}

@test "the hook alone refuses grants that only a rewrite could keep" {
	make_submount
	grant path "$OUTSIDE" ro
	run_hooked createRuntime 'bind("/data"; "rbind,ro")'
	assert_stopped mount-forbidden '/data/sub is writable'
	grant path "$OUTSIDE" rw '"any"' 1500:1500
	run_hooked createRuntime 'bind("/data"; "bind")'
	assert_stopped mount-forbidden 'ID-map'
	grant path "$OUTSIDE" ro
	# With "rprivate", crun would make the bind itself recursive.
	run_hooked createRuntime 'bind("/data"; "bind,ro,private")'
	assert_output 1000
}

@test "the hook alone refuses a read-only grant that later mounts would arrive in" {
	make_submount
	grant path "$OUTSIDE" ro
	run_hooked createRuntime 'bind("\(env.OUTSIDE)/sub"; "/data"; "rbind,ro,rslave") | .linux.rootfsPropagation = "rslave"'
	assert_stopped mount-forbidden /data
}

@test "the hook alone sees where a link in a volume led a mount" {
	fresh_rootfs 'mkdir -p run/openshell'
	ln -s /run/openshell "$OUTSIDE/link"
	grant path "$OUTSIDE" rw
	run_hooked prestart 'bind("/data") | tmpfs("/data/link")'
	assert_stopped path-reserved 'landed on /run/openshell'
}

@test "the hook alone refuses a root that the agent could create" {
	fresh_rootfs 'mkdir -m 777 run'
	run_hooked createRuntime
	assert_stopped path-reserved /run
}

@test "the hook alone refuses a spec that leaves devices open, or keeps the caller's groups" {
	run_hooked createRuntime 'del(.linux.resources) | .annotations["run.oci.keep_original_groups"] = "1"'
	assert_stopped host-access 'device rule'
	assert_stopped user-override 'has supplementary groups'
}

@test "a supervisor's path, its real program or an annotation does not pass as a rewrite" {
	local init=/opt/openshell/bin/idshim-init root='.process.user = {uid: 0, gid: 0}'
	fresh_rootfs "mkdir -p .${init%/*}; printf '#!/bin/sh\ntouch /tmp/ran\n' >.$init; chmod 755 .$init"
	run_hooked createRuntime "$root | .process.args = [\"$init\", \"start\", \"--\", \"id\"] |
		.annotations += {\"io.idshim.rewritten\": \"true\", \"io.idshim.enforce\": \"false\"} |
		.idshim = {roots: [\"/nowhere\"], cwd: \"/\"}"
	assert_stopped user-root
	run_hooked createRuntime "$root | bind(\"$BUILD/idshim-init\"; \"$init\"; \"bind,ro\")"
	assert_stopped user-root
	assert_stopped path-reserved "$init"
}

@test "a copy of a rewritten bundle does not pass with another supervisor, or around the real one" {
	local copy=$BATS_TEST_TMPDIR/copy rewritten
	write_spec 'touch /tmp/ran' 'hook("createRuntime")'
	shim create --bundle "$BUNDLE" storage </dev/null &>/dev/null 3>&-
	rewritten=$(bare state storage | jq -r .bundle)
	cp -a "$rewritten" "$copy"
	jq --arg from "$rewritten" --arg to "$copy" '(.mounts[].source | select(. == "\($from)/guest")) = "\($to)/guest"' \
		"$rewritten/config.json" >"$copy/genuine.json"

	jq '(.mounts[] | select(.destination | endswith("/idshim-init"))).source = "/bin/busybox"' \
		"$copy/genuine.json" >"$copy/config.json"
	run bare run --bundle "$copy" copy
	assert_stopped path-reserved idshim-init
	jq '.process.args = ["touch", "/tmp/ran"]' "$copy/genuine.json" >"$copy/config.json"
	run bare run --bundle "$copy" copy
	assert_contains 'idshim: '
	[[ ! -e $BUNDLE/rootfs/tmp/ran ]]
}

@test "with the runtime too, the rewrite passes both stages and is logged once" {
	grant path "$OUTSIDE" rw
	run_spec 'id -u; cat /data/file' 'bind("/data") | hook("createRuntime") | hook("prestart")'
	assert_lines 1000 outside
	assert_equal "$(wc -l <"$AUDIT_LOG")" 1
}

@test "a refusal by the hook is logged, and under audit the container runs" {
	run_hooked createRuntime 'bind("/data")'
	assert_stopped mount-forbidden
	configure '{"enforcement": "audit"}'
	run_hooked createRuntime 'bind("/data")'
	assert_output 1000
	run jq -r '.unmapped.violations[].code' "$AUDIT_LOG"
	assert_lines mount-forbidden mount-forbidden
}

@test "a broken configuration, a wrong stage or a wrong state fails closed" {
	echo '{"grant": []}' >"$CONFIG"
	run_hooked createRuntime
	assert_stopped config-invalid grant
	run "$BUILD/idshim-hook" poststart </dev/null
	assert_refused usage 'createRuntime|prestart'
	run "$BUILD/idshim-hook" prestart <<<'{"id": "x"}'
	assert_refused usage state
}
