# Compose, with one service.

# write_service KEYS: writes a Compose file with one service, `agent`, that has these keys too.
write_service() {
	cat >"$BATS_TEST_TMPDIR/compose.yaml" <<-FILE
		services:
		  agent: {image: app, runtime: idshim, container_name: box, network_mode: none, ${1//$'\t'/}}
	FILE
}

# Runs Compose on that file.
compose() {
	docker-compose --ansi never --project-name test --file "$BATS_TEST_TMPDIR/compose.yaml" "$@"
}
