#!/usr/bin/env bats
# `podman build` with idshim as the runtime.

load ../lib/helpers
load ../lib/callers
load ../lib/shared

@test "build steps reach the runtime byte for byte, and the image that they make is managed" {
	local context=$BATS_TEST_TMPDIR/context
	make_image rooted
	watch_idshim
	mkdir "$context"
	cat >"$context/Containerfile" <<-'FILE'
		FROM localhost/rooted
		RUN id -u >/built-by && cat /host/Containerfile >/dev/null
		USER app
	FILE
	engine --runtime "$WATCHED" build --layers=false --network host --ulimit nofile=1024:1024 \
		--ulimit nproc=1024:1024 -v "$context:/host:ro" -t localhost/built "$context"
	assert_untouched

	configure
	run shim_run --rm built sh -c "cat /built-by; $CREDENTIALS"
	assert_output "0"$'\n'"$(agent_credentials 1000 1001 app)"
}
