#!/usr/bin/env bats
# Every verb and flag that the runtime's help lists, with and without idshim.

load ../lib/helpers
load ../lib/differential

setup() {
	common_setup
	BUNDLE=$BATS_TEST_TMPDIR/bundle
	make_bundle "$BUNDLE" '.process.args = ["sleep", "600"]'
	jq '.process | .args = ["true"]' "$BUNDLE/config.json" >"$BUNDLE/process.json"
	cd "$BUNDLE" || return
}

# side SIDE WORD...: gives that side these words. With $IDLE set, the container `box` runs meanwhile.
side() {
	local status=0
	[[ ! ${IDLE-} ]] || "$1" run --detach box
	"$@" || status=$?
	"$1" delete --force box &>/dev/null
	return "$status"
}

# Prints the verbs in the runtime's help.
verbs() {
	bare --help | sed -n '/^COMMANDS:/,/^ *$/ s/^[[:blank:]]\{1,\}\([a-z]\{1,\}\).*/\1/p'
}

# flags [VERB]: prints each long flag in the help, with a value if it takes one.
flags() {
	local flag
	for flag in $(bare "$@" --help | grep -oP '^ +(-\S, )?\K--[a-z-]+'); do
		case $flag in
		--help | --usage | --version) ;;
		--bundle) echo "$flag=$BUNDLE" ;;
		--config) echo "$flag=config.json" ;;
		--process) echo "$flag=process.json" ;;
		--root) echo "$flag=$RUNTIME_ROOT" ;;
		--log | --pid-file) echo "$flag=$BATS_TEST_TMPDIR/file" ;;
		--console-socket | --pidfd-socket | --criu) echo "$flag=/nosuch" ;;
		--apparmor | --process-label) echo "$flag=" ;;
		--cgroup | --cwd) echo "$flag=/" ;;
		--additional-gids | --preserve-fds) echo "$flag=0" ;;
		--cap) echo "$flag=CAP_KILL" ;;
		--env) echo "$flag=A=1" ;;
		--user) echo "$flag=1000:1001" ;;
		--log-format) echo "$flag=json" ;;
		--log-level) echo "$flag=error" ;;
		--rootless) echo "$flag=false" ;;
		--cgroup-manager) echo "$flag=cgroupfs" ;;
		*) echo "$flag" ;;
		esac
	done
}

@test "every verb has the runtime's own help, and its own answer for a container that does not exist" {
	local verb count=0
	for verb in $(verbs) foo; do
		alike '*' "$verb" -h
		[[ $verb == @(create|run|exec|restore|spec|mounts) ]] || alike '*' "$verb" nosuch
		[[ $verb != mounts ]] || IDLE=1 differs new-verb mounts add box nosuch.json
		count=$((count + 1))
	done
	((count > 12))
	alike '[1-9]* missing' exec nosuch true
	alike '0 none *COMMANDS*' --help
}

@test "every global flag" {
	local flag
	edit_bundle "$BUNDLE" '.process.args = ["pwd"]'
	(($(flags | wc -l) > 4))
	for flag in $(flags); do
		alike '*' "$flag" run box
	done
}

@test "every flag of create and run" {
	local verb flag
	edit_bundle "$BUNDLE" '.process.args = ["true"]'
	for verb in create run; do
		(($(flags "$verb" | wc -l) > 4))
		for flag in $(flags "$verb"); do
			alike '*' "$verb" "$flag" box
		done
	done
}

@test "every flag of exec" {
	local flag IDLE=1
	(($(flags exec | wc -l) > 10))
	for flag in $(flags exec); do
		alike '*' exec "$flag" box /bin/true
	done
}

@test "the verbs that act on a running container" {
	local words IDLE=1
	for words in 'kill box CONT' 'kill --all box KILL' 'pause box' 'list --quiet' 'update --pids-limit 50 box'; do
		# shellcheck disable=SC2086 # They are words.
		alike '0 *' $words
	done
	for words in 'start box' 'delete box'; do
		# shellcheck disable=SC2086 # They are words.
		alike '1 *' $words
	done
	alike '*' kill box NOSUCH
	differs checkpoint checkpoint box
}

@test "spellings of the bundle's path" {
	local path
	edit_bundle "$BUNDLE" '.process.args = ["pwd"]'
	ln -s bundle "$BATS_TEST_TMPDIR/link"
	ln -s bundle/rootfs "$BATS_TEST_TMPDIR/deep"
	for path in . ./ ../bundle "$BUNDLE/" "/$BUNDLE//." ../link "$BATS_TEST_TMPDIR/link" ../deep/..; do
		alike '0 none /' run --bundle "$path" box
	done
	alike '1 missing' run --bundle nosuch box
}
