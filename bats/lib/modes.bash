# Checks that several set-ups of bats/setups have in common. They need shared.bash.

# assert_unmapped_refused RANGES: a declaration beyond the namespace's ranges is refused.
assert_unmapped_refused() {
	make_image far -c 'USER 70000:70001'
	# --user 0 gets past an engine that would turn such an ID down in its own words.
	run shim_run --rm --user 0 far echo agent ran
	assert_refused id-unmapped 'USER 70000:70001' 'UID 70000' "maps only $1;"
	refute_contains 'agent ran'
}

# assert_host_ids UID:GID: on the host, the agent and its workspace have these IDs.
assert_host_ids() {
	local pid
	make_shared_image
	shim_run -d --name box app sh -c 'echo up; exec sleep 600'
	wait_for logged box up
	pid=$(pgrep -P "$(engine container inspect --format '{{.State.Pid}}' box)")
	run stat -c %u:%g "/proc/$pid" "/proc/$pid/root/sandbox"
	assert_output "$1"$'\n'"$1"
}

# Grants a folder that anyone may write to `app`, for reading, and runs it with these flags.
run_with_grant() {
	local folder=$BATS_TEST_TMPDIR/models
	install -d -m 777 "$folder"
	echo 'granted text' >"$folder/file"
	make_shared_image
	configure "{\"grants\": [{\"path\": \"$folder\", \"access\": \"ro\", \"identities\": [\"1000:1001\"]}]}"
	run shim_run --rm "$@" -v "$folder:/models:ro" app sh -c 'cat /models/file; touch /models/new 2>&1'
}

# A grant opens a host folder. Arguments go to `run`.
assert_grant_applies() {
	run_with_grant "$@"
	assert_output $'granted text\ntouch: /models/new: Read-only file system'
}

# The same grant opens nothing. Arguments go to `run`.
assert_grant_withheld() {
	run_with_grant "$@"
	assert_refused mount-forbidden 'ID maps that the creator chose'
	refute_contains 'granted text'
}

# A rootless engine reads its user's configuration, else the host's, and logs under the user's home.
assert_rootless_paths() {
	make_shared_image
	configure '{"identity": {"source": "fixed", "uid": 1500, "gid": 1500}}'
	install -D -m 644 "$CONFIG" /etc/idshim/config.json
	# It names no identity, and takes none from the host's file.
	configure
	run shim_run --rm app id -u
	assert_output 1000

	# As under a umask of 002, where the user's group is the user's alone.
	chmod 664 "$CONFIG"
	run shim_run --rm app id -u
	assert_output 1000
	cp /etc/group "$BATS_TEST_TMPDIR/group"
	sed "s/^$ENGINE_USER:.*/&other/" "$BATS_TEST_TMPDIR/group" >/etc/group
	run shim_run --rm app id -u
	cp "$BATS_TEST_TMPDIR/group" /etc/group
	assert_refused config-invalid 'chmod go-w'

	rm "$CONFIG"
	run shim_run --rm app id -u
	assert_output 1500

	assert_equal "$(jq .unmapped.identity.uid "$ENGINE_HOME/.local/state/idshim/events.jsonl" | xargs)" '1000 1000 null 1500'
	assert_equal "$(stat -c %U "$AUDIT_LOG")" "$ENGINE_USER"
	[[ ! -e /var/log/idshim ]]
}

# Under a rootless engine, --network host may bind /sys, and --device binds a node.
assert_rootless_binds() {
	local node=$BATS_TEST_TMPDIR/zero
	make_shared_image
	mknod -m 666 "$node" c 1 5
	run shim_run --rm --network host --device "$node" app \
		sh -c "head -c 3 $node | wc -c; ls /sys/class/net | grep -x lo; $CREDENTIALS"
	assert_output $'3\nlo\n'"$(agent_credentials 1000 1001 app)"

	chmod 600 "$node"
	chown "$ENGINE_USER:" "$node"
	run shim_run --rm --device "$node" app echo agent ran
	assert_refused host-access "$node"
}

# An image outside the graph root is refused until its store is listed, and then runs.
assert_store_must_be_listed() {
	make_shared_image
	configure '{"image_stores": []}'
	shim_create --name box app id -u
	run engine start -a box
	assert_refused engine-unreadable "$(image_id app)" image_stores
	configure
	run engine start -a box
	assert_output 1000
}

# Prints the path of each identity record below a folder.
records_under() {
	find "$1" -path '*/idshim/*' -name identity.json
}

# assert_record_under FOLDER: a container's record lies below the folder until `rm`.
assert_record_under() {
	make_shared_image
	shim_run --name box app true
	assert_equal "$(jq .uid "$(records_under "$1")")" 1000
	engine rm box
	assert_equal "$(records_under "$1")" ''
}
