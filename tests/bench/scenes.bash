# What the benchmark times. tests/bench/run calls one bench_* function inside each set-up.

# race LABEL ROUNDS BASELINE... ::: NAME COMMAND... [::: NAME COMMAND...]...
race() {
	"$BENCH_TOOLS/race" "$1" $(($2 * ${BENCH_PERCENT:-100} / 100)) "${@:3}"
}

# The words that call idshim, the bare runtime, and that through a wrapper that only calls execve.
SHIM=("$BUILD/idshim" --root "$RUNTIME_ROOT")
BARE=("$RUNTIME" --root "$RUNTIME_ROOT")
RELAY=("$BENCH_TOOLS/relay" "${BARE[@]}")

# race_verb LABEL ROUNDS WORD...: for the containers `bare` and `shim`, with both controls.
race_verb() {
	race "$1" "$2" "${BARE[@]}" "${@:3}" bare ::: itself "${BARE[@]}" "${@:3}" bare \
		::: 'execve alone' "${RELAY[@]}" "${@:3}" bare ::: idshim "${SHIM[@]}" "${@:3}" shim
}

# A whole run, and an exec.
bench_runtime() {
	make_bundle quick '.process.args = ["/bin/true"]'
	race_verb "run, ${RUNTIME##*/}" 600 run -b quick

	make_bundle slow '.process.args = ["/bin/sleep", "1000"]'
	jq .process quick/config.json >process.json
	bare run -d -b slow bare </dev/null &>/dev/null
	shim run -d -b slow shim </dev/null &>/dev/null
	race_verb "exec, ${RUNTIME##*/}" 600 exec -p process.json
	clean_bundles
}

# Where the time of a whole run goes: the bare runtime on more and more of the rewritten spec.
bench_parts() {
	make_bundle quick '.process.args = ["/bin/true"]'
	shim create -b quick kept </dev/null &>/dev/null
	mkdir mounts drop whole
	cp "$(bare state kept | jq -r .bundle)/config.json" whole
	jq --slurpfile given quick/config.json '.process = $given[0].process' whole/config.json >mounts/config.json
	jq '.process.args |= .[:2] + ["--no-supervisor"] + .[2:]' whole/config.json >drop/config.json
	race "parts of a run, ${RUNTIME##*/}" 600 "${BARE[@]}" run -b quick aa ::: 'the mounts' "${BARE[@]}" run -b mounts aa \
		::: '+ the drop' "${BARE[@]}" run -b drop aa ::: '+ a supervisor' "${BARE[@]}" run -b whole aa \
		::: '+ idshim' "${SHIM[@]}" run -b quick aa
	clean_bundles
}

# Prints the private memory of the supervisors that run now.
print_supervisors() {
	local pid
	for pid in $(pgrep -x idshim-init); do
		cat "/proc/$pid/smaps_rollup"
	done | awk -v label="$1" '/^Rss/ { count++ } /^Private_/ { kib += $2 }
		END { printf "%-30s %d supervisors, %.1f KiB of private memory each\n", label, count, count ? kib / count : 0 }'
}

# start_crowd COUNT
start_crowd() {
	local i
	for ((i = 0; i < $1; i++)); do
		shim run -d -b slow "c$i" </dev/null &>/dev/null
	done
	wait_for test "$(pgrep -cx sleep)" -ge $(($1 - 1))
}

bench_memory() {
	make_bundle slow '.process.args = ["/bin/sleep", "1000"]'
	start_crowd 500
	print_supervisors '500 containers'
	clean_bundles
	configure '{"init": "none"}'
	start_crowd 20 && sleep 1
	print_supervisors '20 with "init": "none"'
	clean_bundles
}

# The agent's filter on top of the engine's profile. The calls are made in a running container, on
# a FIFO's word, so that no start is timed with them.
bench_filter() {
	local name runtime commands=()
	import_image calls "cp $BENCH_TOOLS/calls bin; mkfifo -m 666 go ready" -c 'USER app'
	for name in bare itself idshim; do
		runtime=${RUNTIME##*/}
		[[ $name != idshim ]] || runtime=idshim
		engine_with "$runtime" run -d --name "$name" calls sh -c 'while read -r _ </go; do calls; echo >/ready; done' >/dev/null
		[[ $name == bare ]] || commands+=(::: "$name")
		# shellcheck disable=SC2016 # The inner shell expands it.
		commands+=(sh -c 'echo >$0/go; read -r _ <$0/ready' "/proc/$(engine inspect --format '{{.State.Pid}}' "$name")/root")
	done
	race "800,000 calls, $ENGINE" 150 "${commands[@]}"
}

# grow KIND COUNT: a bundle KIND-COUNT, and a configuration for it, with COUNT of one thing.
grow() {
	local name=$1-$2 keys='{}'
	make_bundle "$name"
	case $1 in
	mounts)
		# shellcheck disable=SC2016 # jq's variable.
		edit_bundle "$name" '.mounts += [range($n) | {destination: "/mnt/m\(.)", type: "tmpfs", source: "tmpfs"}]' --argjson n "$2"
		;;
	grants)
		keys=$(jq -nc --argjson n "$2" '{grants: [range($n) | {path: "/srv/g\(.)", access: "ro", identities: "any"}]}')
		keys=$(jq -c --arg path "$WORK/tmp" '.grants += [{$path, access: "ro", identities: "any"}]' <<<"$keys")
		# shellcheck disable=SC2016 # jq's variable.
		edit_bundle "$name" '.mounts += [{destination: "/mnt", source: $path, options: ["bind", "ro"]}]' --arg path "$WORK/tmp"
		;;
	rules)
		keys=$(jq -nc --argjson n "$2" '{rules: [range($n) | {name: "r\(.)", home: "image"} +
			if . % 2 == 0 then {names: ["registry.example/team\(.)/**"]} else {digests: ["sha256:" + ("0" * 64 + tostring)[-64:]]} end]}')
		;;
	accounts)
		seq 2000 $((2000 + $2)) | sed 's|.*|u&:x:&:&::/:/bin/sh|' >>"$name/rootfs/etc/passwd"
		edit_bundle "$name" '.annotations["io.idshim.image-user"] = "app"'
		;;
	esac
	jq --arg runtime "$BENCH_TOOLS/noop" '.runtime = $runtime' <<<"$keys" >"$name.json"
}

# race_growth KIND COUNT: idshim's own `create` with none of a thing, with COUNT, and with ten times that.
race_growth() {
	local count commands=()
	for count in 0 "$2" $(($2 * 10)); do
		grow "$1" "$count"
		((count == 0)) || commands+=(::: "$count $1")
		commands+=("$BUILD/idshim" --idshim-config "$1-$count.json" --root "$RUNTIME_ROOT" create -b "$1-$count" aa)
	done
	race 'create, against none' 200 "${commands[@]}"
}

# idshim alone, with a runtime behind it that does nothing.
bench_wrapper() {
	local relay=("$BENCH_TOOLS/relay" "$BENCH_TOOLS/noop" --root "$RUNTIME_ROOT")
	configure "{\"runtime\": \"$BENCH_TOOLS/noop\"}"
	make_bundle plain
	race 'create, against execve alone' 500 "${relay[@]}" create -b plain aa ::: idshim "${SHIM[@]}" create -b plain aa
	race 'state, against execve alone' 500 "${relay[@]}" state aa ::: idshim "${SHIM[@]}" state aa
	race_growth rules 1000
	race_growth mounts 500
	race_growth grants 500
	race_growth accounts 20000
}

# race_engine LABEL ROUNDS IMAGE: `run --rm` without idshim and with it.
race_engine() {
	local flags=(--rm --pull never --network none "$3" true)
	race "$1" "$2" "$ENGINE" run --runtime "${RUNTIME##*/}" "${flags[@]}" ::: idshim "$ENGINE" run --runtime idshim "${flags[@]}"
}

# The engine's whole `run`, with and without a volume.
bench_engine() {
	make_image app -c 'USER app'
	make_image stateful -c 'USER app' -c 'VOLUME /data'
	race_engine "$ENGINE run, ${RUNTIME##*/}" 300 app
	race_engine "$ENGINE run, ${RUNTIME##*/}, a volume" 300 stateful
}

# Podman lists all its containers in one file, which idshim must read.
bench_crowd() {
	local count
	make_image app -c 'USER app'
	for ((count = 0; count < 1000; count++)); do
		shim_create app true >/dev/null
	done
	race_engine 'podman run, 1000 others' 100 app
}
