#!/usr/bin/env bats
# What the release made and stored, under the working tree's build. Run it with `make test-upgrade`.

load ../lib/helpers
load ../lib/callers
load ../lib/ctl
load ../lib/shared

# Every key of the release's configuration but for a supervisor, and the fixed pair.
released_config() {
	cat <<-JSON
		{"identity": {"source": "image"}, "enforcement": "${1:-enforce}", "enforce_since": "$SINCE",
		 "grants": [{"path": "$WORK/models", "access": "ro", "identities": ["1000:1001"]},
		            {"volume": "cache", "access": "rw", "identities": "any"},
		            {"device": "/dev/null", "access": "rw", "identities": "any"}],
		 "reserved": ["/var/lib/acme"], "allow_user_namespaces": false, "audit_log": "$AUDIT_LOG"}
	JSON
}

# Puts a folder's programs in place as a package manager does: as new files under the old names.
install_programs() {
	install -m 755 "$1"/{idshim,idshim-init,idshim-hook,idshimctl} "$BUILD"
}

# start_box NAME IMAGE [FLAG]...
start_box() {
	shim_run -d --name "$1" "${@:3}" "$2" sh -c 'trap exit TERM; echo up; sleep 600 & wait' && wait_for logged "$1" up
}

setup_file() {
	make_shared_image
	make_image rooted
	install -D -m 644 <(echo weights) "$WORK/models/file"
	cp -r "$BUILD" "$WORK/new"
	install_programs "${IDSHIM_RELEASE:?run make test-upgrade}"
	reset_config

	shim_create --name older rooted sleep 600
	SINCE=$(now)
	configure "$(released_config audit)"
	start_box audited rooted
	configure '{"identity": {"source": "fixed", "uid": 1500, "gid": 1500}}'
	start_box fixed rooted
	configure "$(released_config)"
	start_box running app -v "$WORK/models:/models:ro" -v cache:/data --health-cmd 'id -u' --health-interval 1h
	start_box stopped app -v /data
	engine exec stopped sh -c 'echo kept >/data/file'
	engine stop stopped
	shim_run --name refused rooted true || true
	local name
	for name in running stopped fixed; do
		ctl inspect --engine "$ENGINE" --json "$name" >"$WORK/$name.record"
	done
	ctl why --engine "$ENGINE" --json refused >"$WORK/refused.event"
	cp "$AUDIT_LOG" "$WORK/released.log"
	install_programs "$WORK/new"
}

teardown_file() {
	common_teardown
}

# The tests share the release's containers, configuration and log.
setup() { :; }
teardown() { :; }

# assert_record_kept NAME: the new `inspect` shows each key as the release did.
assert_record_kept() {
	run ctl inspect --engine "$ENGINE" --json "$1"
	assert_success
	jq -e --slurpfile old "$WORK/$1.record" '. + $old[0] == .' <<<"$output" || fail "a key has changed"
}

@test "a container that ran through the upgrade takes an exec with the release's supervisor, and restarts with the new" {
	local agent
	agent=$(agent_credentials 1000 1001 app)
	engine exec running cat /opt/openshell/bin/idshim-init | cmp - "$IDSHIM_RELEASE/idshim-init"
	run engine exec -w /data running sh -c "$CREDENTIALS; cat /models/file; pwd"
	assert_output "$agent"$'\nweights\n/data'
	assert_equal "$(engine exec --user 0 running id -u 2>/dev/null)" 1000
	assert_record_kept running

	engine restart -t 120 running
	wait_for logged running up 2
	engine exec running cat /opt/openshell/bin/idshim-init | cmp - "$WORK/new/idshim-init"
	run engine exec running sh -c "$CREDENTIALS; cat /models/file"
	assert_output "$agent"$'\nweights'
	assert_record_kept running
}

@test "a stopped container starts with its identity and its volume" {
	assert_record_kept stopped
	engine start stopped
	wait_for logged stopped up 2
	run engine exec stopped sh -c "$CREDENTIALS; cat /data/file"
	assert_output "$(agent_credentials 1000 1001 app)"$'\nkept'
}

@test "a container of fixed mode keeps its pair" {
	assert_equal "$(engine exec fixed sh -c "$CREDENTIALS")" "$(agent_credentials 1500 1500 1500)"
	engine restart -t 120 fixed
	assert_equal "$(engine exec fixed sh -c "$CREDENTIALS")" "$(agent_credentials 1500 1500 1500)"
	assert_record_kept fixed
}

@test "legacy containers stay untouched, by their mark or by their age" {
	assert_equal "$(engine exec audited id -u)" 0
	engine restart -t 120 audited
	assert_equal "$(engine exec audited id -u)" 0
	engine start older
	assert_equal "$(engine exec older id -u)" 0
	run ctl list --engine "$ENGINE" --json
	assert_json 'sort_by(.name) | map("\(.name)=\(.treatment)") | join(" ")' \
		'audited=legacy fixed=managed older=legacy refused=pending running=managed stopped=managed'
}

@test "the release's log is read, and only appended to" {
	run ctl why --engine "$ENGINE" --json refused
	assert_output "$(<"$WORK/refused.event")"
	run ctl why --engine "$ENGINE" audited
	assert_contains user-missing
	run engine start refused
	assert_refused user-missing
	cmp -n "$(stat -c %s "$WORK/released.log")" "$WORK/released.log" "$AUDIT_LOG"
}
