# Configures and starts Docker for a set-up.

# Prints daemon.json without the set-up's traits.
docker_daemon_json() {
	jq -n --arg build "$BUILD" --arg root "$1" --arg crun "$(command -v crun)" '{
		"data-root": $root, "storage-driver": "overlay2", "shutdown-timeout": 2,
		"bridge": "none", "iptables": false, "ip6tables": false, "ip-forward": false,
		"userland-proxy": false, "exec-opts": ["native.cgroupdriver=cgroupfs"],
		"runtimes": {
			"crun": {path: $crun},
			"idshim": {path: "\($build)/idshim"},
			"idshim-fixed": {path: "\($build)/idshim-fixed"}
		}
	}'
}

# Prints the jq filter that applies the set-up's traits to daemon.json.
docker_traits_filter() {
	case $TRAITS in
	vfs) echo '."storage-driver" = "vfs"' ;;
	remap) echo '."userns-remap" = "dockremap"' ;;
	rootless) echo 'del(."exec-opts")' ;;
	containerd-store) echo 'del(."storage-driver") | .features."containerd-snapshotter" = true' ;;
	*) echo . ;;
	esac
}

# Registers runsc too, where it is the set-up's runtime.
docker_add_runsc() {
	jq --arg path "$RUNTIME" 'if $path | endswith("/runsc") then .runtimes.runsc = {$path, runtimeArgs: $ARGS.positional} else . end' \
		--args -- "${RUNSC_FLAGS[@]}"
}

# Starts containerd as a service of its own, as the distributions do.
containerd_start() {
	cat >/etc/containerd/config.toml <<-CONF
		version = 2
		root = "$WORK/containerd"
		disabled_plugins = ["io.containerd.grpc.v1.cri"]
	CONF
	daemonize "$WORK/containerd.log" containerd
	wait_for test -S /run/containerd/containerd.sock
}

# Gives the rootless user a tun device for slirp4netns: the host's may be root's alone.
share_tun() {
	mount -t tmpfs -o mode=755 tmpfs /dev/net
	mknod -m 666 /dev/net/tun c 10 200
}

# Writes daemon.json and starts the daemons.
docker_start() {
	local data_root=$STORE
	export DOCKER_HOST=unix:///run/docker.sock DAEMON_JSON=/etc/docker/daemon.json
	if has_trait moved-root; then
		STORE="$WORK/second disk/docker data" data_root=$WORK/docker-link
		mkdir -p "$STORE"
		ln -s "$STORE" "$data_root"
	fi
	! has_trait remap || STORE+=/200000.200000
	if ((ROOTLESS)); then
		DOCKER_HOST=unix:///run/user/$TEST_USER_ID/docker.sock
		DAEMON_JSON=$ENGINE_HOME/.config/docker/daemon.json
		as_user mkdir -p "${DAEMON_JSON%/*}"
		share_tun
	else
		containerd_start
	fi
	docker_daemon_json "$data_root" | jq "$(docker_traits_filter)" | docker_add_runsc >"$WORK/daemon.json"
	cp "$WORK/daemon.json" "$DAEMON_JSON"
	dockerd_start
}
