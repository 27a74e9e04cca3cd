# An operator's own supervisor: examples/ssh-supervisor, its keys, and an image that suits it.

SUPERVISOR=$WORK/supervisor/ssh-supervisor
SSH_KEYS=$WORK/supervisor/keys

# A script that prints all that a direct child and a session must have in common.
# shellcheck disable=SC2034 # The tests use it.
readonly PROCESS_REPORT='
	grep -E "^(Uid|Gid|Groups|Cap[A-Za-z]*|NoNewPrivs|Seccomp):" /proc/self/status
	env | grep -E "^(HOME|USER|LOGNAME|IDSHIM_[A-Z_]*|OPENSHELL_[A-Z_]*)=" | sort
	unshare -U true 2>&1'

# Builds the example, once in a set-up, and makes a host key and a client that it lets in.
make_supervisor() {
	local dir=${SUPERVISOR%/*}
	[[ ! -e $SUPERVISOR ]] || return 0
	mkdir -p "$SSH_KEYS"
	ssh-keygen -q -t ed25519 -N '' -f "$dir/client"
	cp "$dir/client.pub" "$SSH_KEYS/authorized_keys"
	dropbearkey -t ed25519 -f "$SSH_KEYS/host_key" 2>/dev/null |
		sed -n 's/^ssh-ed25519 /[127.0.0.1]:2222 &/p' >"$dir/known_hosts"
	chmod 644 "$SSH_KEYS/host_key"
	make -s -C "$REPO/examples/ssh-supervisor" OUTPUT="$SUPERVISOR"
}

# configure_supervisor [PROGRAM]: names the supervisor, and lets it have the keys.
configure_supervisor() {
	configure "{\"supervisor\": {\"program\": \"${1:-$SUPERVISOR}\", \"mounts\": [\"$SSH_KEYS\"]}}"
}

# Prints the shell lines that add Dropbear and its libraries to a root filesystem.
dropbear_recipe() {
	cat <<-'RECIPE'
		cp /usr/sbin/dropbear bin
		ldd /usr/sbin/dropbear | grep -o '/[^ ]*' | xargs cp --parents -L -t .
		ln -s /run/openshell/ssh home/app/.ssh
	RECIPE
}

# ssh_to USER [ARGUMENT]...: runs OpenSSH's client against the set-up's own loopback.
ssh_to() {
	local dir=${SUPERVISOR%/*}
	ssh -F none -p 2222 -i "${SSH_IDENTITY:-$dir/client}" -o BatchMode=yes -o IdentitiesOnly=yes \
		-o UserKnownHostsFile="$dir/known_hosts" -o LogLevel=ERROR "$1@127.0.0.1" "${@:2}"
}
