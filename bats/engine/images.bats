#!/usr/bin/env bats
# Images shaped after those that people bring first.
# shellcheck disable=SC2016 # Scripts for containers and jq filters have variables of their own.

load ../lib/helpers
load ../lib/agent

# run_like SHELL [-c CHANGE]... -- COMMAND...: runs COMMAND in the image that SHELL and the changes make.
run_like() {
	local prepare=$1 changes=()
	shift
	while [[ $1 != -- ]]; do
		changes+=("$1") && shift
	done
	import_image agent-like "$prepare" "${changes[@]}" && run shim_run --rm agent-like "${@:2}"
}

@test "like distroless: a UID with an entry, and no shell" {
	run_like 'echo nonroot:x:65532:65532::/:/sbin/nologin >>etc/passwd; mv bin/busybox cat; rm -r bin' \
		-c 'USER 65532' -- /cat /proc/self/status
	assert_agent 65532 65532
}

@test "like the OpenTelemetry collector: a pair, and nothing but the program" {
	run_like 'mv bin/busybox cat; rm -r bin etc home root tmp' -c 'USER 10001:10001' -- /cat /proc/self/status
	assert_agent 10001 10001
}

@test "like nginx-unprivileged: logs are links to stdio, and it stops on SIGQUIT" {
	import_image agent-like 'echo nginx:x:101:101::/:/bin/false >>etc/passwd
		ln -s /dev/stdout access.log; ln -s /dev/stderr error.log' -c 'USER 101'
	# Docker 20's import knows no STOPSIGNAL.
	shim_run --detach --name box --stop-signal SIGQUIT agent-like sh -c \
		"trap 'echo graceful >>/error.log; exit 0' QUIT; $REPORT >>/access.log; touch /tmp/ready; sleep 600 & wait"
	wait_for test -e "/proc/$(container_pid box)/root/tmp/ready"
	engine stop -t 120 box
	run engine logs box
	assert_agent 101 101
	assert_line graceful
}

@test "like Jenkins: a name, and a VOLUME that it writes" {
	run_like 'install -d -o 1000 -g 1001 var/jenkins_home' -c 'USER app' -c 'VOLUME /var/jenkins_home' \
		-- sh -c "touch /var/jenkins_home/job && $REPORT"
	assert_agent 1000 1001
}

@test "like Jupyter: GID 100, which may write /etc/passwd" {
	run_like 'sed -i s/:1001:/:100:/ etc/passwd; chgrp 100 etc/passwd; chmod 664 etc/passwd' -c 'USER 1000' \
		-- sh -c "echo jovyan:x:1000:100::/:/bin/sh >>/etc/passwd && $REPORT"
	assert_agent 1000 100
}

@test "like a dev container: it runs, and its sudo gains nothing" {
	run_like "install -m 6755 '$(probe effective-ids)' bin/sudo" -c 'USER app' -- sudo
	assert_output 1000:1001
}

@test "like Grafana: a primary GID of 0 is refused, with a pair to declare" {
	run_like 'echo grafana:x:472:0::/:/bin/false >>etc/passwd' -c 'USER 472' -- true
	assert_refused user-root 'USER 472:472' 'fixed mode'
}

@test "like Bitnami: a UID with no entry needs a group, even where the engine adds an entry" {
	run_like '' -c 'USER 1001' -- true
	assert_refused group-required 'USER 1001:1001'
}

@test "like node: no USER is refused, with a line to add" {
	make_image agent-root
	run shim_run --rm agent-root true
	assert_refused user-missing 'USER 1000:1000' 'fixed mode'
}
