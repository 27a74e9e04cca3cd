# What the benchmark times. tests/bench/run calls one bench_* function inside each set-up.

# race LABEL ROUNDS BASELINE... ::: CANDIDATE...
race() {
	"$BENCH_TOOLS/race" "$@"
}

# The words that call idshim, and the bare runtime, on the private runtime root.
SHIM=("$BUILD/idshim" --root "$RUNTIME_ROOT")
BARE=("$RUNTIME" --root "$RUNTIME_ROOT")

# A whole run, an exec, and the supervisor's memory.
bench_runtime() {
	local name=${RUNTIME##*/} pid
	make_bundle quick '.process.args = ["/bin/true"]'
	race "run, $name" 500 "${BARE[@]}" run -b quick aa ::: "${SHIM[@]}" run -b quick bb

	make_bundle slow '.process.args = ["/bin/sleep", "1000"]'
	jq .process quick/config.json >process.json
	bare run -d -b slow aa </dev/null &>/dev/null
	shim run -d -b slow bb </dev/null &>/dev/null
	race "exec, $name" 500 "${BARE[@]}" exec -p process.json aa ::: "${SHIM[@]}" exec -p process.json bb
	pid=$(shim state bb | jq .pid)
	awk -v name="$name" '/^VmRSS/ { print "supervisor, " name ": " $2 " KiB resident" }' "/proc/$pid/status"
	clean_bundles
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
		keys=$(jq -c --arg path "$WORK/tmp" '.grants[-1].path = $path' <<<"$keys")
		# shellcheck disable=SC2016 # jq's variable.
		edit_bundle "$name" '.mounts += [{destination: "/mnt", source: $path, options: ["bind", "ro"]}]' --arg path "$WORK/tmp"
		;;
	accounts)
		seq 2000 $((2000 + $2)) | sed 's|.*|u&:x:&:&::/:/bin/sh|' >>"$name/rootfs/etc/passwd"
		edit_bundle "$name" '.annotations["io.idshim.image-user"] = "app"'
		;;
	esac
	jq --arg runtime "$BENCH_TOOLS/noop" '.runtime = $runtime' <<<"$keys" >"$name.json"
}

# race_growth KIND COUNT: idshim's own `create` with COUNT of a thing, and with ten times as many.
race_growth() {
	local small=$1-$2 large=$1-$(($2 * 10))
	grow "$1" "$2"
	grow "$1" $(($2 * 10))
	race "create, $2 : $(($2 * 10)) $1" 100 \
		"$BUILD/idshim" --idshim-config "$small.json" --root "$RUNTIME_ROOT" create -b "$small" aa ::: \
		"$BUILD/idshim" --idshim-config "$large.json" --root "$RUNTIME_ROOT" create -b "$large" bb
}

# idshim alone, with a runtime behind it that does nothing.
bench_wrapper() {
	local relay=("$BENCH_TOOLS/relay" "$BENCH_TOOLS/noop" --root "$RUNTIME_ROOT")
	configure "{\"runtime\": \"$BENCH_TOOLS/noop\"}"
	make_bundle plain
	race "create, execve alone : idshim" 1000 "${relay[@]}" create -b plain aa ::: "${SHIM[@]}" create -b plain aa
	race "state, execve alone : idshim" 3000 "${relay[@]}" state aa ::: "${SHIM[@]}" state aa
	race_growth mounts 500
	race_growth grants 500
	race_growth accounts 20000
}

# race_engine LABEL ROUNDS IMAGE: `run --rm` without idshim and with it.
race_engine() {
	local flags=(--rm --pull never --network none "$3" true)
	race "$1" "$2" "$ENGINE" run --runtime "${RUNTIME##*/}" "${flags[@]}" ::: "$ENGINE" run --runtime idshim "${flags[@]}"
}

# The engine's whole `run`, with and without a volume, which brings in the hook.
bench_engine() {
	make_image app -c 'USER app'
	make_image stateful -c 'USER app' -c 'VOLUME /data'
	race_engine "$ENGINE run, ${RUNTIME##*/}" 120 app
	race_engine "$ENGINE run, ${RUNTIME##*/}, a volume" 120 stateful
}

# Podman lists all its containers in one file, which idshim must read.
bench_crowd() {
	local count=0 goal
	make_image app -c 'USER app'
	for goal in 100 1000; do
		for (( ; count < goal; count++)); do
			shim_create app true >/dev/null
		done
		race_engine "podman run, ${RUNTIME##*/}, $goal containers" 60 app
	done
}
