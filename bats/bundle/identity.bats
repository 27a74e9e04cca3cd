#!/usr/bin/env bats
# What a declaration means, and who may choose the agent's identity.
# shellcheck disable=SC2016 # Scripts for containers and jq filters have variables of their own.

load ../lib/helpers
load ../lib/agent

setup() {
	bundle_setup
}

@test "every form of declaration gives its pair" {
	local row user uid gid
	for row in 'app 1000 1001' 'app:staff 1000 50' 'app:50 1000 50' '1234:staff 1234 50' \
		'1234:1235 1234 1235' '1000 1000 1001' '01000:0050 1000 50' '2147483647:2147483647 2147483647 2147483647'; do
		read -r user uid gid <<<"$row"
		run_declared "$user"
		assert_agent "$uid" "$gid"
	done
}

@test "without the annotation, process.user is the declaration" {
	rm -r "${ROOTFS:?}/etc"
	run_bundle
	assert_agent 1000 1001
	edit_bundle "$BUNDLE" '.process.user = {uid: 0, gid: 0}'
	run_bundle
	assert_refused user-root
	edit_bundle "$BUNDLE" 'del(.process.user)'
	run_bundle
	assert_refused user-root
}

@test "digits are a number even where an account has them as its name" {
	sed -i '1i 1000:x:0:0::/:/bin/sh' "$ROOTFS/etc/passwd"
	sed -i '1i 50:x:0:' "$ROOTFS/etc/group"
	run_declared 1000
	assert_agent 1000 1001
	run_declared app:50
	assert_agent 1000 50
}

@test "whatever resolves to UID 0 or GID 0 is refused" {
	local user
	printf '%s\n' toor:x:0:1001::/:/bin/sh grafana:x:472:0::/:/bin/sh >>"$ROOTFS/etc/passwd"
	echo admins:x:0: >>"$ROOTFS/etc/group"
	for user in root 0 000 0:1001 toor toor:staff grafana 472 app:root app:0 app:admins; do
		run_declared "$user"
		assert_refused user-root "USER $user," 'fixed mode'
	done
}

@test "what the files lack is refused, with a declaration that would work" {
	run_declared ''
	assert_refused user-missing 'USER 1000:1000' 'fixed mode'
	run_declared 1234
	assert_refused group-required 'USER 1234:1234'
	run_declared nobody
	assert_refused user-unknown 'no user nobody'
	run_declared App
	assert_refused user-unknown 'no user App'
	run_declared app:nogroup
	assert_refused group-unknown 'no group nogroup' 'USER 1000:1000'
}

@test "a malformed declaration is refused, and no number wraps" {
	local user
	for user in app: :5 : app:staff:50 +1000:1001 -1:1 1000:-1 ' app' 'app ' 'app: staff' $'app\n' $'a\x7fpp' \
		2147483648:1 1:2147483648 4294967296:1 18446744073709552616:1 "$(printf 'a%.0s' {0..256})"; do
		run_declared "$user"
		assert_refused user-malformed
	done
	edit_bundle "$BUNDLE" '.annotations."io.idshim.image-user" = "app\u0000root"'
	run_bundle
	assert_refused user-malformed
}

@test "a process.user out of range is refused, and does not wrap" {
	local uid
	for uid in 4294967296 4294968296 2147483648 -1; do
		edit_bundle "$BUNDLE" ".process.user.uid = $uid"
		run_bundle
		assert_refused user-malformed "$uid"
	done
	edit_bundle "$BUNDLE" '.process.user.uid = 1000.5'
	run_bundle
	assert_refused bundle-invalid 'whole number'
}

@test "fixed mode gives the operator's pair whatever is declared" {
	local user
	configure '{"identity": {"source": "fixed", "uid": 1500, "gid": 1501}}'
	for user in app '' root nobody 1234 'a b:'; do
		run_declared "$user"
		assert_agent 1500 1501
	done
}

@test "beside the annotation, process.user and its groups are overwritten" {
	local user
	bundle_declares app
	for user in '{uid: 1234, gid: 0}' '{uid: 1000, gid: 1001, additionalGids: [0, 44]}'; do
		edit_bundle "$BUNDLE" ".process.user = $user"
		run_bundle
		assert_agent 1000 1001
	done
}
