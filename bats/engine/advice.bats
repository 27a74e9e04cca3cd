#!/usr/bin/env bats
# Following a refusal's advice makes the container start. grants.bats pastes the printed grants.

load ../lib/helpers
load ../lib/storage

setup_file() {
	make_app_image
}

# advised PATTERN: prints what the last refusal has in place of the pattern's \K and all after it.
advised() {
	grep -oPm 1 -- "$1" <<<"$output" | head -n 1 | grep . || fail "no advice fits $1"
}

@test "the USER that is advised runs, and so does the runtime that is named for a trusted image" {
	local user refused
	for refused in root app:root 1234; do
		import_image advised '' -c "USER $refused"
		run shim_run --rm advised true
		user=$(advised 'as in USER \K[0-9]+:[0-9]+')
		[[ $refused != root ]] || engine_with "$(advised 'use --runtime \K[a-z]+')" run --rm advised true
		import_image advised '' -c "USER $user"
		assert_equal "$(shim_run --rm advised id -u)" "${user%:*}"
	done
}

@test "a mount that is granted read-only starts with :ro" {
	grant path "$OUTSIDE" ro
	run_image app true -v "$OUTSIDE:/data"
	run_image app 'cat /data/file' -v "$OUTSIDE:/data$(advised 'read-only \(\K:ro')"
	assert_output outside
}

@test "an image whose / the agent may write starts with the flag that is named" {
	make_image open -c 'USER app' -c 'WORKDIR /' --prepare 'mkdir -m 777 srv srv/acme'
	configure '{"reserved": ["/srv/acme/state"]}'
	run_image open true
	run_image open 'id -u' "$(advised 'or use \K--[a-z-]+')"
	assert_output 1000
}

@test "a limit of one process is refused beforehand, and the limit that is named runs" {
	run_image app true --pids-limit 1
	assert_refused system-error
	# runc's own threads need more than that.
	[[ ${RUNTIME##*/} == crun ]] || return 0
	run shim_run --pids-limit "$(advised 'as in --pids-limit \K[0-9]+')" app id -u
	assert_output 1000
}

@test "a working directory behind a closed folder of the host's is refused, by check too, until it is opened" {
	make_outside "$OUTSIDE/private" 0:0
	make_outside "$OUTSIDE/private/sub"
	make_image private -c 'USER app' -c 'WORKDIR /data/private/sub'
	grant path "$OUTSIDE" rw
	run ctl check private -- -v "$OUTSIDE:/data"
	assert_status 1
	run_image private 'cat file' --name box -v "$OUTSIDE:/data"
	assert_refused usage "only the agent's own rights count"
	chmod 711 "$OUTSIDE/private"
	run engine start -a box
	assert_output outside
}

@test "port 80 opens with the sysctl that the manual names" {
	run_image app 'httpd -p 80; netstat -ltn | grep -c ":80 "' --sysctl net.ipv4.ip_unprivileged_port_start=0
	assert_output 1
}
