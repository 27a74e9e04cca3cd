#!/usr/bin/env bats
# What reaches the runtime of a bundle's spec, and which specs are refused.
# shellcheck disable=SC2016 # Scripts for containers and jq filters have variables of their own.

load ../lib/helpers
load ../lib/agent

setup() {
	bundle_setup
}

# insert_after TEXT MORE: puts MORE after the first TEXT in the spec. jq would tidy it away.
insert_after() {
	local spec
	spec=$(<"$BUNDLE/config.json")
	[[ $spec == *"$1"* ]] || fail "the spec lacks $1" || return
	printf '%s\n' "${spec%%"$1"*}$1$2${spec#*"$1"}" >"$BUNDLE/config.json"
}

# refuses_insertion TEXT MORE [MESSAGE]...: with that insertion the spec is refused. Undoes it.
refuses_insertion() {
	echo "$1 $2"
	cp "$BUNDLE/config.json" "$BUNDLE/good.json"
	insert_after "$1" "$2"
	run_bundle
	mv "$BUNDLE/good.json" "$BUNDLE/config.json"
	assert_refused bundle-invalid "${@:3}"
}

@test "the bundle's config.json is never written" {
	local before
	before=$(stat -c '%i %y %z' "$BUNDLE/config.json" && cat "$BUNDLE/config.json")
	run_bundle
	assert_agent 1000 1001
	assert_equal "$(stat -c '%i %y %z' "$BUNDLE/config.json" && cat "$BUNDLE/config.json")" "$before"
}

@test "unknown keys, 64-bit numbers and odd strings reach the runtime as they were" {
	local odd='{"n":[18446744073709551615,-9223372036854775808,1.50,1e3,null,{}],"s":"\u0000\ud83d\ude00\/é\"\\"}' place
	bundle_script 'ulimit -Hf'
	for place in '{' '"process": {' '"user": {' '"root": {' '"linux": {' '"resources": {' '"destination": "/proc",'; do
		insert_after "$place" "\"later\":$odd,"
	done
	insert_after '"rlimits": [' '{"type":"RLIMIT_FSIZE","hard":18446744073709551615,"soft":18446744073709551615},'
	shim create --bundle "$BUNDLE" box &>"$BUNDLE/output"
	cp "$(shadow_bundle)/config.json" "$BUNDLE/given.json"
	assert_equal "$(grep -oF "\"later\":$odd" "$BUNDLE/given.json" | wc -l)" 7
	grep -F '"hard":18446744073709551615,"soft":18446744073709551615' "$BUNDLE/given.json"
	shim start box
	wait_for grep -qx unlimited "$BUNDLE/output"
}

@test "arguments and variables reach the agent byte for byte" {
	local odd=$'a b\t"q" \\ é😀 \x01\n$HOME %s'
	edit_bundle "$BUNDLE" '.process.env += ["ODD=" + $odd] |
		.process.args = ["sh", "-c", "printf [%s] \"$ODD\" \"$@\"", "-", $odd, "", "--", "--cwd=/x"]' --arg odd "$odd"
	run_bundle
	assert_output "[$odd][$odd][][--][--cwd=/x]"
}

@test "a repeated key is refused at any depth" {
	refuses_insertion '{' '"process":{},' '"process" is repeated' line
	refuses_insertion '"user": {' '"uid":0,' '"uid" is repeated'
	refuses_insertion '"user": {' '"\u0075id":0,' '"uid" is repeated'
	refuses_insertion '"linux": {' '"later":{"a":1,"a":1},' '"a" is repeated'
}

@test "a variant in case of a key that idshim checks or sets is refused" {
	local key
	for key in Process ROOT Mounts Linux Hooks Annotations VM proceſs hooKs; do
		refuses_insertion '{' "\"$key\":{}," 'must be spelled'
	done
	for key in User uſer Args ENV Cwd Capabilities nonewprivileges; do
		refuses_insertion '"process": {' "\"$key\":null," 'must be spelled'
	done
	for key in UID Gid additionalgids; do
		refuses_insertion '"user": {' "\"$key\":0," 'must be spelled'
	done
	refuses_insertion '"destination": "/proc",' '"Destination":"/opt",' '"destination"'
}

@test "annotations that differ only in case are two annotations" {
	edit_bundle "$BUNDLE" '.annotations = {note: "a", Note: "b", "IO.IDSHIM.IMAGE-USER": "7:7"}'
	run_bundle
	assert_agent 1000 1001
}

@test "a spec that is no JSON, or has the wrong shape, is refused" {
	local good text filter
	good=$(<"$BUNDLE/config.json")
	for text in '' '[]' "${good:0:200}" "$good {}" "$good \"abc" "/* note */ $good"; do
		echo "$text" >"$BUNDLE/config.json"
		run_bundle
		assert_refused bundle-invalid 'line '
	done
	for filter in 'del(.process)' '.process.args = []' '.process.args = "id"' '.process.cwd = "tmp"' \
		'.process.user.uid = "1000"' '.process.env = [1]' '.mounts = {}' '.root.path = "missing"'; do
		jq "$filter" <<<"$good" >"$BUNDLE/config.json"
		run_bundle
		assert_refused bundle-invalid
	done
	rm "$BUNDLE/config.json"
	run_bundle
	assert_refused bundle-invalid 'does not exist'
}
