#!/usr/bin/env bats
# Each system call fails, lies or is the last, in turn; and the disk fills up.
# shellcheck disable=SC2016,SC2030,SC2031 # jq expands the filters; `under` sets status and output.

load ../lib/helpers
load ../lib/load
load ../lib/faults

BIND='.mounts += [{destination: $to, type: "bind", source: $from, options: ["rbind", "rw"]}]'

setup() {
	common_setup
	open_lab
	mkdir -p "$LAB"/{granted/data,secret}
	GRANT="{\"grants\": [{\"path\": \"$LAB/granted\", \"access\": \"rw\", \"identities\": [\"1000:1001\"]}]}"
	SHIM=("$BUILD/idshim" --root "$LAB/root")
	EXPECTED='' STATE=''
}

teardown() {
	[[ ! ${HELD-} ]] || release_container
	common_teardown
	close_lab
}

# Sets $LAUNCH to all that decides who the agent will be: the runtime's arguments, and idshim's files.
read_launch() {
	local init_config state=$STATE
	LAUNCH=$(<"$HANDED")
	[[ $state ]] || { [[ $LAUNCH =~ /run/idshim/$ID\.[0-9]+ ]] && state=${BASH_REMATCH[0]}; } || return
	mapfile -d '' init_config <"$state/guest/orders" || return
	LAUNCH+="${init_config[*]} $(<"$state/guest/identity.json") $(<"$state/config.json") $(<"$LAB/root/.idshim-$ID")"
	LAUNCH=${LAUNCH//"$state"/STATE}
	# A command that could not be looked up is left to the hook, which then comes even with no bind.
	if [[ $LAUNCH == *'"command":"id"'* && $LAUNCH != *'"destination":"/data"'* ]]; then
		LAUNCH=${LAUNCH/',"hooks":{"createRuntime":'*'"]}]}'/}
	fi
	LAUNCH=${LAUNCH/'"command":"id","search":"/bin"'/'"command":null,"search":null'}
	# A retry is a restart if the record was written.
	LAUNCH=${LAUNCH/'"first_start":false'/'"first_start":true'}
}

# Compares with the first, clean run. Either the runtime got just the same, or it got nothing.
same_or_nothing() {
	if [[ -s $HANDED ]]; then
		"$1" && assert_equal "$LAUNCH" "${EXPECTED:=$LAUNCH}"
	else
		[[ $EXPECTED ]] && assert_failure
	fi
}

# The command works now, as it did in the clean run.
retry() {
	: >"$HANDED"
	"${SHIM[@]}" "${@:2}" && "$1" && assert_equal "$LAUNCH" "$EXPECTED"
}

record_is_whole() {
	local record
	record=$(<"$STATE/guest/identity.json")
	[[ $record == *'"uid":1000,"gid":1001,'*'"presentation_user":"app","rule":null,"home":"/sandbox"}' ]] || fail "the record is: $record"
}

create_under() {
	: >"$HANDED"
	under "$1" "${SHIM[@]}" create --bundle "$BUNDLE" "$ID"
}

first_start() {
	rm -rf "$STATE" "$LAB/root" "$ROOTFS/sandbox"
	create_under "$1"
	same_or_nothing read_launch || return
	[[ ! -e $STATE/guest/identity.json ]] || record_is_whole || return
	[[ -s $HANDED ]] || retry read_launch create --bundle "$BUNDLE" "$ID" || return
	assert_equal "$(stat -c %u:%g "$ROOTFS/sandbox")" 1000:1001
}

@test "a first start that fails or dies at any call hands over the right launch or none, and a retry works" {
	use_recording_runtime "$GRANT"
	lay_out_as_docker app "$BIND" --arg from "$LAB/granted/data" --arg to /data
	sweep first_start errors kills
	read_launch
	[[ $LAUNCH == *'1000:1001 '*'"/opt/openshell/bin/idshim-init","start"'*idshim-hook* ]]
}

restart() {
	create_under "$1"
	same_or_nothing read_launch && record_is_whole &&
		retry read_launch create --bundle "$BUNDLE" "$ID"
}

@test "a restart that fails or dies at any call keeps the record, whatever the image now says" {
	use_recording_runtime "$GRANT"
	lay_out_as_docker app "$BIND" --arg from "$LAB/granted/data" --arg to /data
	"${SHIM[@]}" create --bundle "$BUNDLE" "$ID"
	sed -i s/1000:1001/2000:2001/ "$ROOTFS/etc/passwd"
	sweep restart errors kills
}

plain_start() {
	local left
	create_under "$1"
	same_or_nothing read_launch || return
	[[ -s $HANDED ]] || retry read_launch create --bundle "$BUNDLE" "$ID" || return
	"${SHIM[@]}" delete "$ID" || return
	left=$(find /run/idshim "$LAB/root" -mindepth 1 -print -delete)
	assert_equal "$left" ''
}

@test "a plain bundle's start that fails or dies at any call leaves nothing after a retry and delete" {
	use_recording_runtime '{"identity": {"source": "fixed", "uid": 1500, "gid": 1501}}'
	make_bundle "$BUNDLE" '.process.user = {uid: 0, gid: 0}'
	rm -rf /run/idshim
	# shellcheck disable=SC2046 # Each word is a kind.
	sweep plain_start $(scaled kills 'errors kills')
}

refused_start() {
	create_under "$1"
	[[ $1 ]] || assert_refused mount-forbidden "$LAB/secret" || return
	assert_failure || return
	[[ ! -s $HANDED && ! -e $STATE ]] || fail "the mount was let through, or left a record"
}

@test "no failing call lets a link out of a grant through" {
	use_recording_runtime "$GRANT"
	ln -s ../secret "$LAB/granted/link"
	lay_out_as_docker app "$BIND" --arg from "$LAB/granted/link" --arg to /data
	sweep refused_start errors
}

read_exec() {
	LAUNCH=$(<"$HANDED")
}

root_exec() {
	local words=(exec --process "$LAB/process.json" "$ID")
	: >"$HANDED"
	under "$1" "${SHIM[@]}" "${words[@]}"
	same_or_nothing read_exec && record_is_whole && retry read_exec "${words[@]}"
}

@test "an exec that fails or dies at any call enters through the drop or not at all, and a retry works" {
	use_recording_runtime
	lay_out_as_docker app
	"${SHIM[@]}" create --bundle "$BUNDLE" "$ID"
	jq '.process | .user = {uid: 0, gid: 0, additionalGids: [10]}' "$BUNDLE/config.json" >"$LAB/process.json"
	sweep root_exec errors kills
	read_exec
	[[ $LAUNCH == *'"args":["/opt/openshell/bin/idshim-init","exec"'* && $LAUNCH != *additionalGids* ]]
}

# fill_until_it_fits DIR OPTION UNIT: mounts a tmpfs with no room at DIR, and widens it by one unit
# after each refusal, so that every write is once the one that does not fit.
fill_until_it_fits() {
	local room
	mount --mkdir -t tmpfs -o mode=755,size=1m,nr_inodes=100 tmpfs "$LAB/small"
	mkdir -p "$1" && cp -a "$1/." "$LAB/small" && echo >"$LAB/small/ballast"
	mount --bind "$LAB/small" "$1"
	room=$(df --output="$([[ $2 == size ]] && echo used || echo iused)" -B "$3" "$1" | tail -n 1)
	for ((REFUSALS = 0; REFUSALS < 20; REFUSALS++)); do
		mount -o "remount,$2=$(((room + REFUSALS) * $3))" "$LAB/small"
		: >"$HANDED"
		run "${SHIM[@]}" create --bundle "$BUNDLE" "$ID"
		((status)) || break
		assert_refused system-error "$1" 'make room'
		[[ ! -s $HANDED && ! -e $STATE && ! -e $LAB/root/.idshim-$ID ]]
	done
	same_or_nothing read_launch
	assert_success
	umount "$1" "$LAB/small"
	rm -rf "$STATE" "$LAB/root"
}

@test "a full disk refuses the record, the init config, the spec and the runtime state in turn, and leaves nothing" {
	use_recording_runtime
	lay_out_as_docker app
	first_start ''
	rm -r "$STATE" "$LAB/root"

	fill_until_it_fits "${STATE%/*}" size "$(getconf PAGESIZE)"
	((REFUSALS >= 3))
	fill_until_it_fits "${STATE%/*}" nr_inodes 1
	((REFUSALS >= 5))
	fill_until_it_fits "$LAB/root" size "$(getconf PAGESIZE)"
	((REFUSALS >= 1))
	fill_until_it_fits "$LAB/root" nr_inodes 1
	((REFUSALS >= 1))
}

@test "a full disk costs a restart neither its record nor its retry, and a full log stops nothing" {
	mount --mkdir -t tmpfs -o size=64k tmpfs "$LAB/docker/containers"
	use_recording_runtime "{\"audit_log\": \"$LAB/docker/containers/events\"}"
	lay_out_as_docker app
	"${SHIM[@]}" create --bundle "$BUNDLE" "$ID"
	rm "$LAB/docker/containers/events" "$STATE/config.json"
	run cp /dev/zero "$LAB/docker/containers/ballast"
	assert_contains 'No space left'

	run "${SHIM[@]}" create --bundle "$BUNDLE" "$ID"
	assert_refused system-error 'make room'
	record_is_whole

	# Room for the spec, and none for the event.
	truncate -s "-$(getconf PAGESIZE)" "$LAB/docker/containers/ballast"
	: >"$HANDED"
	"${SHIM[@]}" create --bundle "$BUNDLE" "$ID"
	[[ -s $HANDED && ! -s $LAB/docker/containers/events ]]
	record_is_whole
}

# hold_container COMMAND: starts $BUNDLE with shim or bare, and holds it in a first createRuntime hook.
hold_container() {
	mkfifo "$LAB/gate"
	edit_bundle "$BUNDLE" '.hooks.createRuntime = [{path: "/bin/sh", args: ["sh", "-c", $script]}]' \
		--arg script "cd $LAB; /bin/cat >state.new; /bin/mv state.new state; read -r _ <gate; exit 1"
	"$1" run --bundle "$BUNDLE" "$ID" </dev/null &>"$LAB/held" 3>&- &
	HELD=$!
	wait_for test -e "$LAB/state" || fail "$(<"$LAB/held")"
	# A hook that refuses takes the record back, and the next run would then fail for that alone.
	SEALED=$(jq -r .bundle "$LAB/state")
	mount --bind -o ro "$SEALED" "$SEALED"
}

release_container() {
	[[ ! ${SEALED-} ]] || umount "$SEALED"
	[[ ! -e $LAB/state ]] || echo >"$LAB/gate"
	wait "$HELD" || true
}

refusing_hook() {
	under "$1" "$BUILD/idshim-hook" createRuntime <"$LAB/state"
	[[ $1 ]] || assert_refused "${REFUSAL[@]}" || return
	assert_failure
}

@test "no failing call makes the hook pass a source that was swapped" {
	use_swapping_runtime "$GRANT" "mv $LAB/granted/data $LAB/granted/old; ln -s ../secret $LAB/granted/data"
	make_bundle "$BUNDLE" "$BIND" --arg from "$LAB/granted/data" --arg to /data
	hold_container shim
	REFUSAL=(mount-forbidden 'not the source that was granted')
	sweep refusing_hook errors
}

@test "no failing call makes the hook pass a mount that landed on a reserved root" {
	use_swapping_runtime '{"identity": {"source": "fixed", "uid": 1000, "gid": 1001}}' \
		"ln -s /etc/openshell $LAB/granted/nested"
	make_bundle "$BUNDLE" "$BIND" --arg from "$LAB/granted" --arg to /data
	edit_bundle "$BUNDLE" "$BIND" --arg from "$LAB/secret" --arg to /data/nested
	mkdir "$BUNDLE/rootfs/etc/openshell"
	hold_container shim
	REFUSAL=(path-reserved 'landed on /etc/openshell')
	sweep refusing_hook errors
}

@test "no failing call makes the hook alone pass a bind with no grant" {
	make_bundle "$BUNDLE" "$BIND | .process.capabilities = {}" --arg from "$LAB/secret" --arg to /data
	hold_container bare
	REFUSAL=(mount-forbidden "$LAB/secret")
	sweep refusing_hook errors
}

# Starts a container that has strace in it, and sets $INIT to its supervisor.
start_traceable_container() {
	make_bundle "$BUNDLE" '.process.args = ["sleep", "1000"]'
	ldd /usr/bin/strace | grep -o '/[^ ]*' | xargs cp -L --parents -t "$BUNDLE/rootfs" /usr/bin/strace
	shim run --detach --pid-file "$LAB/pid" --bundle "$BUNDLE" "$ID" </dev/null &>"$LAB/held" 3>&-
	INIT=$(<"$LAB/pid")
	# shellcheck disable=SC2034 # `under` reads it.
	TRACE=/proc/$INIT/root/tmp/trace TRACER=strace_inside
}

# As a root with far more than a runtime would leave it, so that every step of the drop has work to do.
strace_inside() {
	exec setpriv --groups 0,10 --inh-caps +kill --ambient-caps +kill \
		nsenter --target "$INIT" --mount --pid /usr/bin/strace -o /tmp/trace "${@:3}"
}

# Prints the lines of /proc/PID/status that the drop decides, for the agent and with $1 for its parent.
PROBE='exec grep -hE "^(Uid|Gid|Groups|Cap...|NoNewPrivs|Seccomp):" /proc/self/status ${1:+/proc/$PPID/status}'

# The agent either ran just as in the clean run, or did not run.
confined_or_not_run() {
	if [[ $output == *Uid:* ]] && ((status == 128 + $(kill -l SYS))); then
		# To the supervisor's own filter, a call that strace has cancelled is a forbidden one.
		assert_equal "$(head -n 10 <<<"$output")" "$(head -n 10 <<<"$EXPECTED")"
	elif [[ $output == *Uid:* ]]; then
		assert_output "${EXPECTED:=$output}"
	else
		[[ $EXPECTED ]] && assert_failure
	fi
}

assert_confined() {
	local bounding
	assert_equal "$(head -n 10 <<<"$output" | grep -vE '^(CapBnd|Seccomp)' | xargs)" "$(credentials_of 1000 1001)"
	assert_contains $'Seccomp:\t2'
	# CHOWN, SETGID, SETUID and SETPCAP were only lent.
	bounding=$(awk '/^CapBnd/ { print $2; exit }' <<<"$output")
	(((0x$bounding & 0x1c1) == 0))
}

drop() {
	under "$1" /opt/openshell/bin/idshim-init exec --cwd=/sandbox -- /bin/sh -c "$PROBE"
	confined_or_not_run
}

@test "the agent runs confined or not at all, whichever call of the drop fails or lies" {
	start_traceable_container
	drop ''
	assert_confined
	sweep drop errors lies
}

supervisor() {
	under "$1" "${@:2}" /opt/openshell/bin/idshim-init start --cwd=/sandbox -- /bin/sh -c "$PROBE" sh parent
	confined_or_not_run
}

@test "the agent runs under a confined supervisor or not at all, whichever call of that fails or lies" {
	start_traceable_container
	supervisor ''
	assert_confined
	assert_equal "$(tail -n 6 <<<"$output" | cut -f 2 | sed 's/^0*\(.\)/\1/' | xargs)" '20 20 20 0 1 2'
	sweep supervisor errors lies
}

# strace counts for each process, so a fault also strikes the supervisor's call of that number.
first_child() {
	local files
	if [[ $1 ]]; then
		supervisor "$1" --follow-forks
		return
	fi
	supervisor '' --follow-forks --output-separately || return
	mapfile -t files < <(grep -l '^setresuid' "$TRACE".*)
	cp "${files[0]}" "$TRACE"
}

@test "the first process runs confined or not at all, whichever call after the fork fails" {
	start_traceable_container
	supervisor ''
	assert_confined
	sweep first_child errors
}
