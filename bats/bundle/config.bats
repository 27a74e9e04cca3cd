#!/usr/bin/env bats
# Which configuration is read, and what a mistake in it does.

load ../lib/helpers
load ../lib/agent

setup() {
	bundle_setup
}

# fixed UID: prints the keys of fixed mode.
fixed() {
	echo "{\"identity\": {\"source\": \"fixed\", \"uid\": $1, \"gid\": $1}}"
}

# refuses_config TEXT...: a start under the configuration on stdin is refused, with each text.
refuses_config() {
	tee "$CONFIG"
	run_bundle
	assert_refused config-invalid "$CONFIG" "$@"
}

# run_as PROGRAM [FLAG]...: runs the bundle through another name, or with flags of idshim's own.
run_as() {
	run "$@" --root "$RUNTIME_ROOT" run --bundle "$BUNDLE" box
}

@test "no configuration, an empty one and the example all run" {
	rm "$CONFIG"
	run_bundle
	assert_agent 1000 1001
	echo '{}' >"$CONFIG"
	run_bundle
	assert_agent 1000 1001
	cp "$REPO/config.example.json" "$CONFIG"
	run_bundle
	assert_agent 1000 1001
}

@test "a link named idshim-NAME reads NAME.json alone, and fails without it" {
	ln -s "$BUILD/idshim" "$BATS_TEST_TMPDIR/idshim-ci"
	configure "$(fixed 1500)"
	run_as "$BATS_TEST_TMPDIR/idshim-ci"
	assert_refused config-invalid /etc/idshim/ci.json
	configure_named ci
	run_as "$BATS_TEST_TMPDIR/idshim-ci"
	assert_agent 1000 1001
	configure_named ci "$(fixed 1600)"
	run_as "$BATS_TEST_TMPDIR/idshim-ci"
	assert_agent 1600 1600
}

@test "--idshim-config overrides the name, and its file must exist" {
	configure_named fixed "$(fixed 1500)"
	configure_named other "$(fixed 1600)"
	run_as "$BUILD/idshim-fixed" --idshim-config /etc/idshim/other.json
	assert_agent 1600 1600
	run_as "$BUILD/idshim" --idshim-config=/etc/idshim/other.json
	assert_agent 1600 1600
	run_as "$BUILD/idshim" --idshim-config /etc/idshim/absent.json
	assert_refused config-invalid absent.json
}

@test "a byte order mark and CRLF are accepted" {
	{ printf '\xef\xbb\xbf' && fixed 1500 | jq . | sed 's/$/\r/'; } >"$CONFIG"
	run_bundle
	assert_agent 1500 1500
}

@test "a slip of the hand is refused with its line" {
	refuses_config 'line 2' '"runtme" is an unknown key' runtime <<<$'{\r\n"runtme": "runc"\r\n}'
	refuses_config 'line 2' '"Runtime"' <<<$'{\n"Runtime": "runc"\n}'
	refuses_config 'line 2' 'remove the comma' <<<$'{\n"runtime": "runc",\n}'
	refuses_config 'line 3' <<<$'{\n"runtime": "runc"\n"grants": []\n}'
	refuses_config 'line 2' comment <<<$'{\n// runtime\n}'
	refuses_config 'line 2' curly <<<$'{\n“runtime”: “runc”\n}'
	refuses_config 'line 2' 'no-break space' <<<$'{\n"runtime":\xc2\xa0"runc"\n}'
	refuses_config 'line 3' repeated <<<$'{\n"runtime": "runc",\n"runtime": "crun"\n}'
	refuses_config 'line 2' '"uid"' 'without quotes' <<<$'{"identity": {"source": "fixed",\n"uid": "1500",\n"gid": 1500}}'
	refuses_config 'line 1' 'true or false' <<<'{"allow_user_namespaces": "false"}'
	refuses_config 'line 1' </dev/null
	iconv -t UTF-16 <<<'{}' | refuses_config UTF-8
}

@test "a value that is out of bounds is refused with its key" {
	refuses_config '"gid"' <<<'{"identity": {"source": "fixed", "uid": 1500}}'
	refuses_config '"uid"' <<<'{"identity": {"source": "fixed"}}'
	refuses_config '"uid"' root <<<"$(fixed 0)"
	refuses_config '"uid"' <<<"$(fixed 4294968796)"
	refuses_config '"uid"' <<<"$(fixed -1)"
	refuses_config '"source"' <<<'{"identity": {"source": "image", "uid": 1500, "gid": 1500}}'
	refuses_config '"name"' <<<'{"identity": {"source": "image", "name": "app"}}'
	refuses_config '"enforcement"' <<<'{"enforcement": "off"}'
	refuses_config '"enforce_since"' future <<<'{"enforce_since": "2200-01-01T00:00:00Z"}'
	refuses_config '"enforce_since"' 'RFC 3339' <<<'{"enforce_since": "01/02/2024"}'
	refuses_config '"identities"' <<<'{"grants": [{"path": "/srv", "access": "ro"}]}'
	refuses_config '"reserved"' <<<'{"reserved": "/srv"}'
	refuses_config '"audit_log"' absolute <<<'{"audit_log": "events.jsonl"}'
}

@test "a file that others may write is refused" {
	chmod 664 "$CONFIG"
	refuses_config chmod <<<'{}'
	chmod 646 "$CONFIG"
	refuses_config chmod <<<'{}'
	chmod 644 "$CONFIG"
	chown 1000 "$CONFIG"
	refuses_config chown <<<'{}'
}

@test "a runtime that is missing, or is idshim again, is refused" {
	configure '{"runtime": "missing"}'
	run_bundle
	assert_refused install-broken missing '"runtime"'
	configure "{\"runtime\": \"$BUILD/idshim\"}"
	run_bundle
	assert_refused install-broken 'back to idshim'
	# As when an operator puts idshim in runc's place.
	ln -s "$BUILD/idshim" "$BATS_TEST_TMPDIR/runc"
	configure "{\"runtime\": \"$BATS_TEST_TMPDIR/runc\"}"
	run_bundle
	assert_refused install-broken 'back to idshim'
}

@test "a running container keeps its runtime, and a broken configuration stops no exec, kill or delete" {
	local text
	start_idle_bundle
	for text in '{"runtime": "/bin/false"}' '{"runtime": "missing"}' '{"runtime": '; do
		echo "$text" >"$CONFIG"
		run shim exec box sh -c "$REPORT"
		assert_agent 1000 1001
		shim kill box CONT
	done
	# Podman calls these with no environment.
	env -i "$BUILD/idshim" --root "$RUNTIME_ROOT" kill box KILL
	wait_for process_gone "$SUPERVISOR"
	env -i "$BUILD/idshim" --root "$RUNTIME_ROOT" delete box
	assert_root_empty
}
