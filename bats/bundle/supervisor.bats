#!/usr/bin/env bats
# An operator's own supervisor. Static busybox under the name `sh` plays it, so the container's
# command is a script that runs as root.

load ../lib/helpers
load ../lib/shared

SPAWN='/opt/openshell/bin/idshim-init spawn --'

setup() {
	common_setup
	BUNDLE=$BATS_TEST_TMPDIR/bundle PROGRAM=$BATS_TEST_TMPDIR/sh TLS=$BATS_TEST_TMPDIR/tls
	cp /bin/busybox "$PROGRAM"
	mkdir "$TLS"
	echo secret >"$TLS/key"
	chmod 600 "$TLS/key"
	configure "{\"supervisor\": {\"program\": \"$PROGRAM\", \"mounts\": [\"$TLS\"]}}"
}

# supervise SCRIPT [FILTER]: runs a new bundle whose supervisor gets the script, SETUID and SETGID.
supervise() {
	rm -rf "$BUNDLE"
	# shellcheck disable=SC2016 # jq expands these.
	make_bundle "$BUNDLE" 'def bind($source; $destination; $access):
			.mounts += [{$source, $destination, type: "bind", options: ["bind", $access]}];
		.process.args = ["-c", $script] | .process.capabilities[] += ["CAP_SETUID", "CAP_SETGID"] |
		'"${2:-.}" --arg script "$1" --arg credentials "$CREDENTIALS"
	run shim run --bundle "$BUNDLE" box
}

@test "it is PID 1 and root, with the creator's capabilities, the record and OpenShell's variables" {
	# shellcheck disable=SC2016 # The container's shell expands these.
	supervise 'echo $$ $(id -u) $(id -G) $(readlink /proc/1/exe) $(grep CapEff /proc/1/status)
		echo "$OPENSHELL_SANDBOX_UID:$OPENSHELL_SANDBOX_GID [${OPENSHELL_OCI_IMAGE_USER-unset}] $HOME"
		cat /run/openshell/identity.json' \
		'.process.env += ["OPENSHELL_SANDBOX_UID=0", "OPENSHELL_OCI_IMAGE_USER=root"]'
	assert_success
	assert_equal "${lines[0]}" '1 0 0 /opt/openshell/bin/sh CapEff: 00000000200004e0'
	assert_equal "${lines[1]}" '1000:1001 [] /sandbox'
	assert_equal "$(tail -n +3 <<<"$output" | jq -c '[.uid, .gid]')" '[1000,1001]'
}

@test "a command that already names it is not doubled" {
	local name
	for name in sh /opt/openshell/bin/sh; do
		supervise 'readlink /proc/1/exe; true' ".process.args = [\"$name\"] + .process.args"
		assert_output /opt/openshell/bin/sh
	done
}

@test "spawn drops, restores the protected variables, and alone reveals the loader's" {
	# shellcheck disable=SC2016 # The container's shell expands these.
	supervise 'echo "[${LD_PRELOAD-}]"
		HOME=/root IDSHIM_UID=0 '"$SPAWN"' sh -c "$SCRIPT; echo \$LD_PRELOAD; unshare -U true 2>&1"' \
		'.process.env += ["LD_PRELOAD=/image.so", "SCRIPT=" + $credentials]'
	assert_output "[]
$(agent_credentials 1000 1001 1000)
/image.so
unshare: unshare(0x10000000): Operation not permitted"
}

@test "spawn runs nothing when it cannot drop" {
	supervise "$SPAWN echo agent ran" '.process.capabilities[] -= ["CAP_SETUID"]'
	assert_refused drop-failed SETUID
	refute_contains 'agent ran'
}

@test "spawn passes on the status, and says what is wrong with a bad call" {
	supervise "$SPAWN sh -c 'exit 9'; echo \$?; $SPAWN nosuch; echo \$?; $SPAWN; echo \$?"
	assert_equal "$(grep -v ^idshim: <<<"$output" | xargs)" '9 127 125'
	assert_contains 'idshim: cannot run nosuch'
	assert_contains 'idshim: usage:'
}

@test "it may write its own state and read its mounts; the agent may do neither" {
	# shellcheck disable=SC2016 # The container's shell expands these.
	local script='for f in /run/openshell/socket /run/netns/one /run/openshell/tls/new /run/openshell/identity.json \
		/opt/openshell/bin/sh /opt/openshell/bin/new; do ! touch $f 2>/dev/null || echo $f; done
		cat /run/openshell/tls/key 2>/dev/null || echo closed'
	supervise "$SPAWN sh -c '$script'; $script" "bind(\"$TLS\"; \"/run/openshell/tls\"; \"ro\") |
		.mounts += [{type: \"tmpfs\", source: \"tmpfs\", destination: \"/run/netns\", options: [\"mode=1777\"]}]"
	assert_output $'closed\n/run/openshell/socket\n/run/netns/one\nsecret'
}

@test "a mount in a reserved root must be listed, read-only, and clear of idshim's files" {
	ln -s /etc "$TLS/link"
	supervise true "bind(\"$TLS\"; \"/run/openshell/writable\"; \"rw\") |
		bind(\"$BATS_TEST_TMPDIR\"; \"/run/openshell/unlisted\"; \"ro\") |
		bind(\"$TLS/link\"; \"/run/openshell/linked\"; \"ro\") |
		bind(\"$TLS/key\"; \"/run/openshell/identity.json\"; \"ro\") |
		bind(\"$TLS/key\"; \"/opt/openshell/bin/sh\"; \"ro\")"
	assert_refused path-reserved /run/openshell/{writable,unlisted,linked,identity.json} /opt/openshell/bin/sh
}

@test "the other rules still hold" {
	supervise true "bind(\"$TLS\"; \"/tls\"; \"ro\")"
	assert_refused mount-forbidden "$TLS"
	supervise true '.process.user = {uid: 0, gid: 0}'
	assert_refused user-root
}

@test "a program that is dynamic, a script or missing is install-broken" {
	cp /bin/true "$PROGRAM"
	supervise true
	assert_refused install-broken "$PROGRAM" dynamic
	echo '#!/bin/sh' >"$PROGRAM"
	supervise true
	assert_refused install-broken "$PROGRAM" 'no ELF program'
	rm "$PROGRAM"
	supervise true
	assert_refused install-broken "$PROGRAM"
}
