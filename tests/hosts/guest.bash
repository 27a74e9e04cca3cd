# What the tests of a guest share. $GUEST is its folder, from machine.bash.

# shellcheck source-path=SCRIPTDIR
source "$REPO/bats/lib/assert.bash"

# guest SCRIPT: runs it in the guest, as root and with `set -e`.
guest() {
	local code printed
	{
		base64 -w 0 <<<"$1" >&4 && echo >&4
		read -rt 900 code printed || { echo "the guest does not answer: $(tail "$GUEST/console")" && return 1; }
	} 4<>"$GUEST/shell.in" <>"$GUEST/shell.out"
	base64 -d <<<"$printed"
	return "$code"
}

# What the guest's `life` prints where all is well.
AGENT='1000:1001 0 1 signals'
LIFE=$AGENT$'\n'$AGENT$'\nstopped\n42'

# as_user SCRIPT: runs it in a login of the guest's user.
as_user() {
	guest "su -l user -c ${1@Q}"
}

# Waits for the boot, installs the package as the README says, and gives both engines the image.
install_idshim() {
	guest 'mount -t 9p -o trans=virtio,ro share /mnt
		apt install -y /mnt/idshim.deb
		idshimctl setup docker && systemctl reload docker
		idshimctl setup podman
		sh /usr/local/lib/make-image docker && sh /usr/local/lib/make-image podman'
}

# configure RUNTIME [MEMBERS]: writes the guest's configuration.
configure() {
	guest "mkdir -p /etc/idshim; echo '{\"runtime\": \"$1\"${2:+, $2}}' >/etc/idshim/config.json"
}

# assert_life ENGINE FLAG...: an agent and an exec are confined, can signal, and stop gracefully.
assert_life() {
	run guest "bash /usr/local/lib/life $*"
	assert_output "$LIFE"
}

# Prints the rows of `doctor --json` as "CHECK STATUS DETAIL".
doctor_rows() {
	guest "idshimctl doctor --json $* || true" | jq -r '.[] | "\(.check) \(.status) \(.detail)"'
}
