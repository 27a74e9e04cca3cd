#!/usr/bin/env bats
# Docker's own ways to storage.
# shellcheck disable=SC2016 # Scripts and filters expand later.

load ../lib/helpers
load ../lib/storage

setup_file() {
	make_app_image
}

@test "a tmpfs with a bind option is a bind" {
	run_image app true --tmpfs /a:bind --tmpfs /b:rbind --tmpfs /c:remount
	assert_each_refused mount-forbidden 'at /a' 'at /b' 'at /c'
}

@test "a named volume that looks anonymous is refused" {
	local name
	name=$(printf %064d 7)
	run_image app true -v "$name:/a" --mount "type=volume,src=${name/7/8},dst=/b"
	assert_each_refused mount-forbidden "$name at /a" 'at /b'
}

@test "a container's own volume stays its own beside --volumes-from" {
	bare_create --name other -v cache:/cache app
	grant volume cache rw
	run_image app 'touch /home/app/new; ls -d /cache' --volumes-from other -v /home/app
	assert_output /cache
}

@test "--network container: brings in no host file that the other container bound" {
	start_other -v "$OUTSIDE/file:/etc/hosts"
	run_image app 'cat /etc/hosts' --network container:other
	assert_refused mount-forbidden "$OUTSIDE/file at /etc/hosts"
}

@test "a bind does not pass as --init" {
	run shim_run -v "$OUTSIDE/file:/sbin/docker-init" app /sbin/docker-init -- true
	assert_refused mount-forbidden 'at /sbin/docker-init'
}

@test "Docker's other flags leave an ordinary container alone" {
	run_image app 'touch /dev/shm/a /home/app/b; grep -c 127.0.0.9 /etc/resolv.conf' --ipc shareable \
		--security-opt systempaths=unconfined --dns 127.0.0.9 --volume-driver local -v /home/app \
		--mount type=volume,dst=/plain,volume-nocopy,volume-label=a=b --tmpfs /dev/scratch
	assert_contains 1
	assert_success
	run_image app 'id -u' --ipc none
	assert_output 1000
}

@test "a volume that the container's -w enters cannot lead it to a root" {
	make_image lure -c 'USER app' -c 'VOLUME /data' --prepare 'mkdir -p data run/openshell; ln -s /run/openshell data/link'
	run_image lure pwd -w /data/link
	assert_refused path-reserved 'working directory /data/link'
}

@test "an image is mounted read-only, where Docker can mount one" {
	run_image app 'test -x /tools/bin/sh; touch /tools/home/app/new' --mount type=image,src=app,dst=/tools
	if (($(engine version -f '{{.Server.Version}}' | cut -d. -f1) >= 28)); then
		assert_contains 'Read-only file system'
	else
		assert_status 125
		assert_contains 'mount type unknown'
	fi
}
