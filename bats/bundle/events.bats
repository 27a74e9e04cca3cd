#!/usr/bin/env bats
# The event log.

load ../lib/helpers
load ../lib/ctl

setup() {
	common_setup
	GOOD=$BATS_FILE_TMPDIR/good BAD=$BATS_FILE_TMPDIR/bad
	[[ -d $GOOD ]] || make_bundle "$GOOD"
	# Eight violations, which make a line longer than a page.
	# shellcheck disable=SC2016 # jq expands it.
	[[ -d $BAD ]] || make_bundle "$BAD" '.mounts += [range(8) as $n |
		{destination: "/\($n)\("x" * 190)", source: "/usr", type: "bind", options: ["bind"]}]'
}

# refuse_many PREFIX COUNT: has that many containers refused, one after another.
refuse_many() {
	local n
	for ((n = 0; n < $2; n++)); do
		shim create --bundle "$BAD" "$1-$n" 2>/dev/null || true
	done
}

# Prints the container ID of each line, and fails on a line that is not one whole event.
logged_ids() {
	jq -Rr 'fromjson.device.container.uid' "$@"
}

@test "a start, a refusal and an audit finding are each one OCSF 1.8.0 event of class 5019" {
	local began=${EPOCHREALTIME/./}
	shim run --bundle "$GOOD" good
	refuse_many bad 1
	configure '{"enforcement": "audit"}'
	make_bundle "$BATS_TEST_TMPDIR/root" '.process.user = {uid: 0, gid: 0}'
	run shim run --bundle "$BATS_TEST_TMPDIR/root" audited
	assert_contains uid=0

	run cat "$AUDIT_LOG"
	assert_json '[.device.container.uid, .severity_id, .status_id, (.unmapped | .outcome, .identity.uid, .violations[0].code)]' \
		'["good",1,1,"started",1000,null]
["bad-0",3,2,"refused",1000,"mount-forbidden"]
["audited",2,1,"audited",null,"user-root"]'
	run jq -s . "$AUDIT_LOG"
	assert_json 'map([.class_uid, .category_uid, .activity_id, .type_uid,
		(.metadata | .version, .product.name, .profiles), (.device | .type_id, .hostname)]) | unique[]' \
		"[5019,5,1,501901,\"1.8.0\",\"idshim\",[\"container\"],0,\"$HOSTNAME\"]"
	assert_json "all(.time >= $((began / 1000)) and .time <= ${EPOCHREALTIME/./} / 1000)" true
	# An attribute that the class lacks belongs under "unmapped".
	assert_json 'map(del(.unmapped) | paths(scalars) | join(".")) | unique | join(" ")' "activity_id \
category_uid class_uid device.container.uid device.hostname device.type_id message \
metadata.product.name metadata.product.vendor_name metadata.product.version metadata.profiles.0 \
metadata.version severity_id status_id time type_uid"
	assert_equal "$(stat -c %a "$AUDIT_LOG")" 600
}

@test "no text from an image breaks a line, or makes it other than UTF-8" {
	local bundle=$BATS_TEST_TMPDIR/bundle declaration
	configure '{"identity": {"source": "fixed", "uid": 1000, "gid": 1001}}'
	make_bundle "$bundle"
	for declaration in 'a\\n\\"}\\u001b' '\xff\xfe' '\xc0\x80' '\\udc00' '\\ud800x'; do
		jq '.annotations."io.idshim.image-user" = "@"' "$GOOD/config.json" |
			LC_ALL=C sed "s/@/$declaration/" >"$bundle/config.json"
		shim run --bundle "$bundle" box || true
	done
	assert_equal "$(logged_ids "$AUDIT_LOG" | uniq -c | xargs)" '5 box'
	iconv -f UTF-8 -t UTF-16 "$AUDIT_LOG" >/dev/null
}

@test "lines stay whole, and none is lost, while many write and logrotate moves the log" {
	local writers=() writer rules=$BATS_TEST_TMPDIR/rules
	# Compression would lose a line whose writer stalled for two whole rotations.
	sed 's/rotate [0-9]*$/rotate 100/; /compress/d' "$REPO"/packaging/*logrotate* >"$rules"
	refuse_many first 1
	for writer in {1..8}; do
		refuse_many "w$writer" 15 &
		writers+=($!)
	done
	for _ in {1..5}; do
		logrotate --force --state "$BATS_TEST_TMPDIR/state" "$rules"
	done
	wait "${writers[@]}"
	refuse_many last 1

	run logged_ids "$AUDIT_LOG"*
	assert_success
	assert_equal "${#lines[@]} $(sort -u <<<"$output" | wc -l)" '122 122'
	assert_equal "$(logged_ids "$AUDIT_LOG" | grep -e first -e last)" last-0
	(($(head -1 "$AUDIT_LOG" | wc -c) > 4096))
}

@test "why reads what the package's logrotate rules leave" {
	local name
	install -m 644 "$REPO"/packaging/*logrotate* "$BATS_TEST_TMPDIR/rules"
	for name in older old; do
		refuse_many "$name" 1
		logrotate --force --state "$BATS_TEST_TMPDIR/state" "$BATS_TEST_TMPDIR/rules"
	done
	assert_equal "$(cd "${AUDIT_LOG%/*}" && echo *)" 'events.jsonl.1 events.jsonl.2.gz'
	for name in older-0 old-0; do
		run ctl why --json "$name"
		assert_json .device.container.uid "$name"
	done
}

@test "a full disk stops no container, and leaves no part of a line" {
	local disk=$BATS_TEST_TMPDIR/disk
	mkdir "$disk"
	mount -t tmpfs -o size=8k tmpfs "$disk"
	configure "{\"audit_log\": \"$disk/log\"}"
	# The second line fits only in part.
	refuse_many bad 2
	cp "$disk/log" "$BATS_TEST_TMPDIR/cut"
	truncate -s 8k "$disk/log"
	run shim run --bundle "$GOOD" box
	local size
	size=$(stat -c %s "$disk/log")
	umount "$disk"
	assert_success
	assert_contains uid=1000
	assert_equal "$size" 8192
	run logged_ids "$BATS_TEST_TMPDIR/cut"
	assert_output bad-0
}

@test "a log that is a FIFO with no reader, a directory, or locked stops no container" {
	local log=$BATS_TEST_TMPDIR/log make
	configure "{\"audit_log\": \"$log\"}"
	for make in mkfifo mkdir; do
		"$make" "$log"
		run shim run --bundle "$GOOD" box
		assert_success
		rm -r "$log"
	done
	flock --close "$log" "$BUILD/idshim" --root "$RUNTIME_ROOT" run --bundle "$GOOD" locked
	assert_equal "$(logged_ids "$log")" locked
}
