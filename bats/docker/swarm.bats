#!/usr/bin/env bats
# A one-node swarm on the set-up's own loopback. A service cannot name a runtime, so idshim is the default.

load ../lib/helpers
load ../lib/shared

setup_file() {
	make_shared_image
	make_image rooted
}

setup() {
	common_setup
	restart_engine '{"default-runtime": "idshim"}'
	engine swarm init --advertise-addr 127.0.0.1 --listen-addr 127.0.0.1 >/dev/null
}

teardown() {
	engine swarm leave --force
	common_teardown
}

# create_service NAME ARGUMENTS: starts a service, without asking a registry about its image.
create_service() {
	engine service create --detach --no-resolve-image --restart-condition none --network host --name "$@"
}

# Prints the ID of a service's running container, and fails if it has none.
task_container() {
	engine ps -q --filter "label=com.docker.swarm.service.name=$1" | grep .
}

# Succeeds once a service's task has failed.
task_failed() {
	[[ $(engine service ps --format '{{.CurrentState}}' "$1") == Failed* ]]
}

@test "a service's task is managed and reads its secret, and a refused one says why" {
	echo hush | engine secret create token -
	create_service agent --secret token app sleep 600
	create_service refused rooted sleep 600

	wait_for task_container agent
	run engine exec "$(task_container agent)" sh -c "cat /run/secrets/token; $CREDENTIALS"
	assert_output "hush"$'\n'"$(agent_credentials 1000 1001 app)"

	wait_for task_failed refused
	run engine service ps --no-trunc --format '{{.Error}}' refused
	assert_contains 'idshim: user-missing:'
}
