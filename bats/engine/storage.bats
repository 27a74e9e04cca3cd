#!/usr/bin/env bats
# The storage table, as both engines' flags reach it.
# shellcheck disable=SC2016 # Scripts and filters expand later.

load ../lib/helpers
load ../lib/storage

setup_file() {
	make_app_image
}

@test "an ordinary container keeps its volumes, tmpfs, shm, init and read-only root" {
	make_image volume -c 'USER app' -c 'VOLUME /data' --prepare 'install -d -o 1000 data; echo seed >data/seed'
	run_image volume 'touch /data/a /home/app/b /scratch/c /dev/shm/d; cat /data/seed; grep box /etc/hostname
		df -k /dev/shm | grep -c " 3072 "; grep -c "^127.0.0.9.*peer" /etc/hosts' \
		--read-only --init --shm-size 3m --tmpfs /scratch:mode=1777 --mount type=tmpfs,dst=/more \
		--mount type=volume,dst=/home/app -v /anonymous --hostname box --add-host peer:127.0.0.9
	assert_lines seed box 1 1
}

@test "an anonymous volume is still the container's own at the next start" {
	run_image app 'echo start >>/home/app/log; cat /home/app/log' --name again -v /home/app
	assert_output start
	run engine start -a again
	assert_lines start start
}

@test "the host's network and another container's are fine" {
	run_image app 'readlink /proc/self/ns/net' --network host --uts host --cgroupns host
	assert_output "$(readlink /proc/self/ns/net)"
	start_other
	run_image app 'cat /etc/hosts >/dev/null; readlink /proc/self/ns/net' --rm --network container:other
	assert_output "$(engine exec other readlink /proc/self/ns/net)"
}

@test "binds and named volumes are refused, each by name, and the agent never runs" {
	run_image app 'touch /a/ran' -v "$OUTSIDE:/a" -v "$OUTSIDE:/b:ro" -v cache:/c -v "$OUTSIDE/file:/etc/hosts" \
		--mount "type=bind,src=$OUTSIDE,dst=/dev/shm" --mount type=volume,src=models,dst=/d
	assert_each_refused mount-forbidden "$OUTSIDE at "{/a,/b,/dev/shm} "$OUTSIDE/file at /etc/hosts" \
		'volume cache at /c' 'volume models at /d'
	[[ ! -e $OUTSIDE/ran ]]
}

@test "another container's volume and files are refused, however they are borrowed" {
	local name source hosts
	start_other -v /theirs
	read -r name source hosts < <(engine inspect -f '{{range .Mounts}}{{.Name}} {{.Source}}{{end}} {{.HostsPath}}' other)
	run_image app true --volumes-from other -v "$name:/by-name" -v "$source:/by-path" -v "$hosts:/etc/hosts"
	assert_each_refused mount-forbidden "$name at "{/theirs,/by-name} 'at /by-path' 'at /etc/hosts'
}

@test "an anonymous volume that is backed by a host path is refused" {
	run_image app true --mount "type=volume,dst=/data,volume-opt=type=none,volume-opt=o=bind,volume-opt=device=$OUTSIDE"
	assert_refused mount-forbidden 'backed by other storage, at /data'
}

@test "--privileged and the host's namespaces are refused" {
	run_image app true --privileged --pid host --ipc host
	assert_each_refused host-access --privileged 'PID namespace of the host' 'IPC namespace of the host'
}

@test "another container's namespaces, a closed device and a device rule are refused" {
	make_node "$OUTSIDE/node" 660
	start_other --ipc shareable
	run_image app true --rm --pid container:other --ipc container:other --device "$OUTSIDE/node" \
		--device-cgroup-rule 'b 60:* rwm'
	assert_each_refused host-access 'PID namespace of another' 'IPC namespace of another' \
		"device $OUTSIDE/node" 'b 60:*'
}

@test "a device that is open to everyone is fine, and a node that the image brings stays shut" {
	make_image node -c 'USER app' --prepare 'mknod -m 600 node c 60 0; chown 1000 node'
	run_image node 'head -c 3 /dev/nothing | wc -c; cat /node' --device /dev/zero:/dev/nothing
	assert_lines 3 "cat: can't open '/node': Operation not permitted"
}

@test "fixed mode takes every kind of storage and host access" {
	configure_fixed
	# Open to all, since Podman 4 gives a new volume, even a backed one, to the image's user.
	chmod 777 "$OUTSIDE"
	make_node "$OUTSIDE/node" 600
	start_other -v /theirs --ipc shareable
	run_image app 'cat /bind/file /backed/file; touch /bind/new; ls -d /named /theirs /dev/mock' \
		-v "$OUTSIDE:/bind" -v cache:/named --volumes-from other --device "$OUTSIDE/node:/dev/mock" \
		--mount "type=volume,dst=/backed,volume-opt=type=none,volume-opt=o=bind,volume-opt=device=$OUTSIDE" \
		--rm --pid container:other --ipc container:other
	assert_lines outside outside /dev/mock /named /theirs
	assert_equal "$(stat -c %u:%g "$OUTSIDE/new")" 1500:1500
	run_image app 'id -u; readlink /proc/self/ns/pid' --privileged --pid host --ipc host
	assert_lines 1500 "$(readlink /proc/self/ns/pid)"
}

@test "the record, not today's mode, picks the rule" {
	configure_fixed
	run_image app 'ls -d /data' --name fixed -v "$OUTSIDE:/data"
	assert_output /data
	grant path "$OUTSIDE" rw
	run engine start -a fixed
	assert_output /data

	run_image app 'cat /data/file' --name image -v "$OUTSIDE:/data"
	assert_output outside
	configure_fixed
	run engine start -a image
	assert_refused mount-forbidden "$OUTSIDE at /data"
}
