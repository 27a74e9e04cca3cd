# Watching what a caller gives idshim, and what idshim gives the runtime.

# write_spy NAME PROGRAM: writes a runtime that notes each create, run and exec, with its arguments
# and the bytes of its spec or process, and then becomes PROGRAM.
write_spy() {
	cat >"$BATS_TEST_TMPDIR/$1" <<-SPY
		#!/bin/bash
		file= previous=
		for word; do
			case \$previous in
			--bundle) file=\$word/config.json ;;
			--process) file=\$word ;;
			esac
			previous=\$word
		done
		[[ ! \$file ]] || { printf '%q ' "\$@"; /bin/cat "\$file"; } >>"\$0.log"
		exec "$2" "\$@"
	SPY
	chmod 755 "$BATS_TEST_TMPDIR/$1"
}

# watch_idshim [JSON]: puts one spy before idshim, as $WATCHED, and one behind it. JSON holds more keys.
watch_idshim() {
	# shellcheck disable=SC2034 # The tests use it.
	WATCHED=$BATS_TEST_TMPDIR/before
	write_spy before "$BUILD/idshim"
	write_spy behind "$RUNTIME"
	configure "$(jq --arg spy "$BATS_TEST_TMPDIR/behind" '.runtime = $spy' <<<"${1:-"{}"}")"
}

# The runtime got each call as the caller made it, byte for byte.
assert_untouched() {
	grep -q ociVersion "$BATS_TEST_TMPDIR/before.log" || fail "no spec went through idshim" || return
	cmp "$BATS_TEST_TMPDIR"/{before,behind}.log
}

# Runs idshim, between the spies, on the private runtime root.
watched() {
	"$WATCHED" --root "$RUNTIME_ROOT" "$@"
}

# Prints the present moment as enforce_since takes it.
now() {
	date -u +%FT%T.%NZ
}

# Prints the path of the engine's own record of a container, which idshim reads.
engine_record() {
	if [[ $ENGINE == docker ]]; then
		echo "$STORE/containers/$(engine container inspect --format '{{.Id}}' "$1")/config.v2.json"
	else
		compgen -G "$STORE/*-containers/containers.json"
	fi
}

# Makes a program a runtime of the engine until the test ends. $REGISTERED is its name for --runtime.
# shellcheck disable=SC2034 # The tests use it.
register_runtime() {
	REGISTERED=$1
	[[ $ENGINE == docker ]] || return 0
	REGISTERED=${1##*/}
	restart_engine "{\"runtimes\": {\"$REGISTERED\": {\"path\": \"$1\"}}}"
}

# write_damager PATH: writes a runtime that calls idshim. During `create`, the file that PATH.target
# names is damaged by the script PATH.sed, if there is one. Any earlier, the engine would repair it.
write_damager() {
	cat >"$1" <<-DAMAGER
		#!/bin/bash
		[[ " \$* " == *" create "* && -e \$0.sed ]] || exec "$BUILD/idshim" "\$@"
		target=\$(<"\$0.target")
		/bin/sed -i.whole -f "\$0.sed" "\$target"
		"$BUILD/idshim" "\$@"
		status=\$?
		/bin/mv "\$target.whole" "\$target"
		exit \$status
	DAMAGER
	chmod 755 "$1"
}
