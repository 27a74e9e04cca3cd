#!/usr/bin/env bats
# Audit mode: containers run untouched, and what enforcement would refuse is logged.

load ../lib/helpers
load ../lib/ctl

setup_file() {
	make_image app -c 'USER app'
	make_image ctl-none
}

@test "an audited container runs untouched for life, and why shows its findings" {
	configure '{"enforcement": "audit"}'
	shim_run -d --name old --stop-timeout 0 -v "$BATS_TEST_TMPDIR:/host" ctl-none sleep 600
	run jq -c '.unmapped | [.outcome, .treatment, .violations[].code]' "$AUDIT_LOG"
	assert_output '["audited","legacy","user-missing","mount-forbidden"]'
	run ctl check --json ctl-none
	assert_status 1
	assert_json '.[0].violations[0].code' user-missing

	echo "{\"runtime\": \"$RUNTIME\", \"typo\": }" >"$CONFIG"
	engine restart old
	configure
	run engine exec old sh -c 'id -u; cat /proc/1/comm; ls -d /sandbox /opt/openshell 2>/dev/null; touch /host/written'
	assert_output $'0\nsleep'
	[[ -e $BATS_TEST_TMPDIR/written ]]

	run ctl why old
	assert_success
	assert_contains 'audited: it ran untouched'
	assert_contains 'user-missing     image declares no USER'
	assert_contains "mount-forbidden  the bind of $BATS_TEST_TMPDIR"
	run ctl list --json
	assert_json 'map([.name, .treatment])' '[["old","legacy"]]'
	run ctl inspect old
	assert_status 1
	assert_contains 'it is legacy'

	run shim_run --rm ctl-none true
	assert_refused user-missing
}

@test "audit mode logs a clean image as started, and frees no managed container" {
	shim_run --name managed app true
	configure '{"enforcement": "audit"}'
	run shim_run --rm --name clean app cat /proc/1/comm
	assert_output cat
	engine start --attach managed
	run jq -c '[.device.container.name, (.unmapped | .outcome, .treatment, .identity.uid)]' "$AUDIT_LOG"
	assert_output '["managed","started","managed",1000]
["clean","started","legacy",1000]
["managed","started","managed",1000]'
}
