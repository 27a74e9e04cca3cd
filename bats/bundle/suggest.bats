#!/usr/bin/env bats
# idshimctl suggest, on logs that the tests write. bats/tools/roll-out.bats has a real one.
# shellcheck disable=SC2016,SC2154 # jq expands the filters, and bats sets $output.

load ../lib/helpers
load ../lib/ctl

bats_require_minimum_version 1.5.0

setup() {
	common_setup
	mkdir -p "${AUDIT_LOG%/*}"
}

# event IMAGE DIGIT VIOLATIONS [FILTER]: prints an event of audit mode. The image's ID is made of DIGIT.
event() {
	jq -nc --arg name "$1" --arg digit "$2" '{time: 1700000000000, device: {container: {uid: "c", image: {$name, uid: "sha256:\($digit * 64)"}}},
		unmapped: {outcome: "audited", rule: null, violations: ['"$3"']}} | '"${4:-.}"
}

# needs_volume NAME: prints a violation.
needs_volume() {
	jq -nc --arg volume "$1" '{code: "mount-forbidden", message: "m", grant: {$volume, access: "rw", identities: ["5:5"]}}'
}

suggest() {
	run --separate-stderr ctl suggest "$@"
}

@test "generated names become a pattern in the image's own rule, and no other name widens one" {
	local name
	for name in runner-17-cache runner-3fa9c2d1-cache data data2 only-1 12 13 '*' 'x-1*' 'x-2*'; do
		event job a "$(needs_volume "$name")"
	done >"$AUDIT_LOG"
	suggest
	assert_json '[.grants, (.rules[] | .names, (.grants | map(.volume)))]' '[null,["job"],["runner-*-cache","data","data2","only-1","12","13"]]'
	[[ $stderr == *'not allowed: the volume *,'* ]] || fail "expected the hostile name on stderr"
}

@test "hostile names stay text, and fit no other image" {
	event $'*\e[2J' a "$(needs_volume data)" >"$AUDIT_LOG"
	event 'ci/**' b "$(needs_volume data)" >>"$AUDIT_LOG"
	suggest
	assert_json '.rules | map([.names, .digests[0][7:9]])' '[[null,"aa"],[null,"bb"]]'
	[[ $stderr == *'\x1b[2J'* && $stderr != *$'\e'* ]] || fail "expected the name escaped"
}

@test "it reads rotated logs and the release's events, and goes on past a damaged line" {
	local missing='{code: "user-missing", message: "image declares no USER, so it would run as root; add a line such as USER 1000:1000"}'
	local bind='{code: "mount-forbidden", message: "the bind at /add to \"grants\": {} is not; have the operator add to \"grants\": {\"path\":\"PATH\",\"access\":\"rw\",\"identities\":[\"5:5\"]}"}'
	event old a "$missing" 'del(.unmapped.rule)' | gzip >"$AUDIT_LOG.2.gz"
	event bound b "${bind/PATH//srv/data}, ${bind/PATH//etc}" 'del(.unmapped.rule)' | sed 's/$/\r/' >"$AUDIT_LOG.1"
	{ echo '{"time": 17' && echo && event new c "$(needs_volume data)" '.time = 1800000000000'; } >"$AUDIT_LOG"
	suggest
	assert_json '.rules | sort_by(.name) | map([.name, .identity.user, [.grants[]? | .path // .volume]])' \
		'[["bound",null,["/srv/data"]],["new",null,["data"]],["old","1000:1000",[]]]'
	[[ $stderr == *"line 1 of $AUDIT_LOG is no event"* && $stderr != *'line 2'* && $stderr == *'/etc, which would hand over'* ]] || fail "expected both notes"
	suggest --since 2025-01-01
	assert_json '.rules | map(.name)' '["new"]'
}

@test "today's rules stay, a refused image stays refused, and only --trust leaves one untouched" {
	configure '{"enforcement": "audit", "rules": [{"name": "ban", "names": ["bad"], "treatment": "refused"},
		{"name": "all", "names": ["*"], "home": "image"}]}'
	cp "$CONFIG" "$BATS_TEST_TMPDIR/before"
	{
		event bad a '{code: "image-forbidden", message: "m"}'
		event job b "$(needs_volume data)"
		event monitor c '{code: "host-access", message: "shares the PID namespace"}'
	} >"$AUDIT_LOG"
	suggest
	assert_json '.rules | map([.name, .home, .treatment])' '[["ban",null,"refused"],["job","image",null],["all","image",null]]'
	[[ $stderr == *'monitor: not allowed: host-access'* && $stderr == *'bad: not allowed: image-forbidden'* ]] || fail "expected both listed"
	suggest --trust monitor
	assert_json '.rules[] | select(.treatment == "untouched") | .digests[0][7:9]' cc

	event monitor d '' >>"$AUDIT_LOG"
	suggest --trust monitor
	assert_status 2
	[[ $stderr == *'several images named monitor'* ]] || fail "expected the two IDs"
	cmp "$CONFIG" "$BATS_TEST_TMPDIR/before"
}
