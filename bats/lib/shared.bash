# The image and the checks that every set-up has in common.

# A script that prints the kernel's view of its own credentials, then the protected variables.
# shellcheck disable=SC2016 # The container's shell expands these.
readonly CREDENTIALS='
	awk "/^(Uid|Gid|Groups|CapInh|CapPrm|CapEff|CapAmb|NoNewPrivs):/ { \$1 = \$1; print }" /proc/self/status
	echo "$HOME $USER $LOGNAME $IDSHIM_UID:$IDSHIM_GID"'

# agent_credentials UID GID NAME: prints what $CREDENTIALS prints for a confined agent.
agent_credentials() {
	printf '%s\n' "Uid: $1 $1 $1 $1" "Gid: $2 $2 $2 $2" Groups: \
		{CapInh,CapPrm,CapEff,CapAmb}': 0000000000000000' 'NoNewPrivs: 1' "/sandbox $3 $3 $1:$2"
}

# Makes `app`: it declares USER app, who is 1000:1001 and a member of root, wheel and staff.
make_app_image() {
	make_image app -c 'USER app' --prepare 'chmod 666 etc/passwd; install -d -o 1000 -g 1001 data'
}

# Succeeds once a container's log holds this many lines that are just this text.
logged() {
	(($(engine logs "$1" 2>&1 | grep -cFx -- "$2") >= ${3:-1}))
}

# inspected CONTAINER TEMPLATE VALUE: succeeds if the engine's template gives the value.
inspected() {
	[[ $(engine container inspect --format "$2" "$1" 2>/dev/null) == "$3" ]]
}

# Prints the codes in the event log, each once.
logged_codes() {
	jq -rs '[.[].unmapped.violations[]?.code] | unique | join(" ")' "$AUDIT_LOG"
}

# Checks that a UID and a GID outside the namespace are refused, given the ranges that it maps.
assert_unmapped_refused() {
	make_image far -c 'USER 70000:70001'
	# The engine may turn such an ID down in its own words; --user 0 gets past that.
	run shim_run --rm --user 0 "${@:2}" far echo agent ran
	assert_refused id-unmapped 'USER 70000:70001' 'UID 70000' "maps only $1;"
	refute_contains 'agent ran'
}

# Checks that a grant opens a host folder for reading, and for no more. Arguments go to `run`.
assert_grant_applies() {
	grant_folder
	run shim_run --rm "$@" -v "$GRANTED:/models:ro" app sh -c 'cat /models/file; touch /models/new'
	assert_contains 'granted text'
	assert_contains 'Read-only file system'
}

# Checks that the same grant opens nothing. Arguments go to `run`.
assert_grant_withheld() {
	grant_folder
	run shim_run --rm "$@" -v "$GRANTED:/models:ro" app cat /models/file
	assert_refused mount-forbidden "$GRANTED" 'ID maps that the creator chose'
	refute_contains 'granted text'
}

# Makes $GRANTED, which anyone may write, and grants it to the `app` image for reading.
grant_folder() {
	GRANTED=$BATS_TEST_TMPDIR/models
	install -d -m 777 "$GRANTED"
	echo 'granted text' >"$GRANTED/file"
	make_app_image
	configure "{\"grants\": [{\"path\": \"$GRANTED\", \"access\": \"ro\", \"identities\": [\"1000:1001\"]}]}"
}
