#!/usr/bin/env bats
# Docker 20 alone: docker-compose 1.29 cannot recreate a service on Docker 28, under any runtime.

load ../lib/helpers
load ../lib/compose
load ../lib/shared

@test "a recreated service borrows its old anonymous volume, and keeps a named one that is granted" {
	make_shared_image
	write_service 'command: [sleep, "600"], volumes: [/data]'
	compose up -d
	run compose up -d --force-recreate
	assert_refused mount-forbidden /data
	compose down

	write_service 'command: [sleep, "600"], volumes: ["data:/data"]'
	echo 'volumes: {data: {}}' >>"$BATS_TEST_TMPDIR/compose.yaml"
	configure '{"grants": [{"volume": "test_data", "access": "rw", "identities": ["1000:1001"]}]}'
	compose up -d
	engine exec box touch /data/file
	compose up -d --force-recreate
	engine exec box test -e /data/file
}
