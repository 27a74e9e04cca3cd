# Starting and stopping the set-up's Docker daemon.

# daemonize LOG COMMAND...: starts a child of PID 1 that holds none of bats' descriptors.
daemonize() (
	local fd
	exec </dev/null >>"$1" 2>&1
	for fd in /proc/"$BASHPID"/fd/*; do
		fd=${fd##*/}
		((fd <= 2)) || exec {fd}>&-
	done
	exec setsid --fork "${@:2}"
)

# Prints the path of dockerd's PID file, which lies beside its socket.
dockerd_pid_file() {
	local socket=${DOCKER_HOST#unix://}
	echo "${socket%.sock}.pid"
}

# Starts dockerd in RootlessKit's namespaces, as Docker's own dockerd-rootless.sh does.
dockerd_start_rootless() {
	daemonize "$WORK/dockerd.log" as_user rootlesskit --net=slirp4netns --disable-host-loopback \
		--port-driver=builtin --copy-up=/etc --copy-up=/run --propagation=rslave \
		sh -c 'rm -f /run/docker /run/containerd /run/xtables.lock; exec dockerd'
}

# Succeeds once dockerd answers.
dockerd_ready() {
	[[ -S ${DOCKER_HOST#unix://} ]] && engine ps -q &>/dev/null
}

# Starts dockerd with $DAEMON_JSON as it stands, and waits for it.
dockerd_start() {
	if ((ROOTLESS)); then
		dockerd_start_rootless
	else
		daemonize "$WORK/dockerd.log" dockerd
	fi
	wait_for dockerd_ready || { tail "$WORK/dockerd.log" >&2 && return 1; }
}

# Stops dockerd, if it runs, and waits for it.
dockerd_stop() {
	local pid
	pid=$(cat "$(dockerd_pid_file)" 2>/dev/null) || return 0
	kill "$pid"
	wait_for process_gone "$pid"
}

# restart_engine [JSON]: restarts dockerd, with JSON merged into daemon.json until the test ends.
restart_engine() {
	local json
	# Podman has no daemon.
	[[ $ENGINE == docker ]] || return 0
	json=$(jq --argjson more "${1:-"{}"}" '. * $more' "$DAEMON_JSON") || return
	dockerd_stop || return
	echo "$json" >"$DAEMON_JSON"
	dockerd_start
}

# Brings back the set-up's own daemon.json, and a daemon that runs with it.
reset_dockerd() {
	if [[ ! -S ${DOCKER_HOST#unix://} ]] || ! cmp -s "$WORK/daemon.json" "$DAEMON_JSON"; then
		dockerd_stop && cp "$WORK/daemon.json" "$DAEMON_JSON" && dockerd_start
	fi
}
