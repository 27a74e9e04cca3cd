#!/usr/bin/env bats
# A swarm of two daemons. The second lives in a network namespace of its own.

load ../lib/helpers
load ../lib/tools

WORKER=$WORK/worker

worker() {
	docker --host "unix://$WORKER/docker.sock" "$@"
}

start_worker() {
	mkdir -p "$WORKER"
	ip netns add worker
	ip link add manager type veth peer name eth0 netns worker
	ip address add 192.0.2.1/24 dev manager && ip link set manager up
	ip -n worker address add 192.0.2.2/24 dev eth0 && ip -n worker link set eth0 up && ip -n worker link set lo up
	# With a containerd of its own, as on a second host.
	jq --arg root "$WORKER" '. + {"data-root": "\($root)/data", "exec-root": "/run/worker", pidfile: "\($root)/pid",
		hosts: ["unix://\($root)/docker.sock"]}' "$DAEMON_JSON" >"$WORKER/daemon.json"
	daemonize "$WORK/worker.log" nsenter --net=/run/netns/worker unshare --uts --mount sh -c \
		"hostname worker; mount -t tmpfs tmpfs /run/containerd; exec dockerd --config-file $WORKER/daemon.json"
	wait_for worker ps &>/dev/null
}

setup() {
	tool_setup
	import_workloads no-account monitor
	start_worker
	engine save no-account monitor | worker load
	engine swarm init --advertise-addr 192.0.2.1
	worker swarm join --token "$(engine swarm join-token -q worker)" 192.0.2.1:2377
}

teardown() {
	local pid
	worker swarm leave --force
	engine swarm leave --force
	pid=$(<"$WORKER/pid") && kill "$pid" && wait_for process_gone "$pid"
	ip netns delete worker
	restore_default_runtime
}

# create_service NAME IMAGE: one task on each node.
create_service() {
	engine service create --detach --mode global --no-resolve-image --restart-condition none --network host --name "$@"
}

# tasks_are SERVICE STATE
tasks_are() {
	[[ $(engine service ps --format '{{.CurrentState}}' "$1" | grep -c "^$2") == 2 ]]
}

@test "tasks run confined on both nodes, a service has no way to name a runtime, and a refusal is in its status" {
	local node
	configure_example swarm.json
	create_service confined no-account
	create_service refused monitor
	wait_for tasks_are confined Running
	for node in engine worker; do
		run "$node" exec "$("$node" ps -q --filter name=confined)" sh -c "whoami; $CREDENTIALS"
		assert_output $'agent\n'"$(agent_credentials 1001 1001 1001)"
	done

	wait_for tasks_are refused Failed
	assert_equal "$(engine service ps --no-trunc --format '{{.Error}}' refused | grep -c 'idshim: user-missing:')" 2
	run create_service escaping --runtime runc monitor
	assert_contains 'unknown flag: --runtime'
}
