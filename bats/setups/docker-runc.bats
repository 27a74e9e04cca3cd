#!/usr/bin/env bats
# Docker 20 alone: docker-compose 1.29 cannot recreate a service on Docker 28, under any runtime.

load ../lib/helpers
load ../lib/compose
load ../lib/shared

@test "a recreated service borrows its old anonymous volume, unless the volume is renewed" {
	make_shared_image
	write_service 'command: [sleep, "600"], volumes: [/data]'
	compose up -d
	run compose up -d --force-recreate
	assert_refused mount-forbidden /data
	compose up -d --force-recreate --renew-anon-volumes
	engine exec box touch /data/file
}
