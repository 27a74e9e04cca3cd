#!/usr/bin/env bats
# suggest on a long log.

load ../lib/helpers
load ../lib/ctl

@test "suggest reads any number of events of 300 images under one cap on memory" {
	local events=100000
	[[ $STRESS != full ]] || events=1000000
	mkdir -p "${AUDIT_LOG%/*}"
	awk -v events="$events" 'BEGIN { for (i = 0; i < events; i++)
		printf "{\"time\":%d,\"device\":{\"container\":{\"uid\":\"c%d\",\"image\":{\"name\":\"image%d\",\"uid\":\"sha256:%064d\"}}}," \
			"\"unmapped\":{\"outcome\":\"audited\",\"rule\":null,\"violations\":[{\"code\":\"mount-forbidden\",\"message\":\"m\"," \
			"\"grant\":{\"volume\":\"job-%d\",\"access\":\"rw\",\"identities\":[\"5:5\"]}}]}}\n", i, i, i % 300, i % 300, i }' >"$AUDIT_LOG"
	output=$(prlimit --as=$((48 << 20)) "$BUILD/idshimctl" suggest 2>/dev/null)
	assert_json '.rules | [length, (map(.grants[].volume) | unique)]' '[300,["job-*"]]'
}
