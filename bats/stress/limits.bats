#!/usr/bin/env bats
# In 128 MiB of memory, input at a limit works and input over it is refused.
# shellcheck disable=SC2016,SC2030,SC2031 # jq expands the filters; `run` sets status and output.

load ../lib/helpers
load ../lib/load
load ../lib/faults

MIB=$((1024 * 1024))
LIMIT=$((16 * MIB))
# What a filler leaves of the limit for the document around it.
SLACK=8192

# repeat TEXT BYTES: prints as many whole copies of TEXT as fit.
repeat() {
	awk 'BEGIN {
		text = ARGV[1]; size = ARGV[2] - ARGV[2] % length(text)
		while (length(text) < size) text = text text
		printf "%s", substr(text, 1, size)
	}' "$1" "$2"
}

# numbered BEFORE AFTER BYTES: prints as many items as fit, each with another number of seven digits.
numbered() {
	seq 1000000 $((999999 + $3 / (${#1} + 7 + ${#2}))) | awk -v a="$1" -v b="$2" '{ printf "%s", a $0 b }'
}

# Prints a JSON value of this shape that is nearly as large as the limit.
filler() {
	local size=$((LIMIT - SLACK)) wide
	# Items that hold this are just few enough for a list that idshim looks into.
	wide=$(repeat x 160)
	case $1 in
	string) printf '"' && repeat x "$size" && printf '"' ;;
	escapes) printf '"' && repeat '\u00e9\n' "$size" && printf '"' ;;
	values) printf '[' && repeat 0,0,0,0,0,0,0,0, "$size" && printf '0]' ;;
	keys) printf '{' && numbered '"' '":"",' "$size" && printf '"":""}' ;;
	variables) printf '[' && numbered '"LD_' "=$wide\"," "$size" && printf '"A=1"]' ;;
	labels) printf '{' && numbered '"' "\":\"$wide\"," "$size" && printf '"":""}' ;;
	paths) printf '[' && numbered '"/srv/' "$wide\"," "$size" && printf '"/srv/a"]' ;;
	grants)
		printf '[' && numbered '{"path":"/srv/' "$wide$wide$wide$wide$wide"'","access":"ro","identities":["1:1"]},' "$size" &&
			printf '{"path":"/srv/a","access":"ro","identities":"any"}]'
		;;
	esac
}

# Prints a value that nests this deep.
nested() {
	repeat '[' "$1" && repeat ']' "$1"
}

# splice FILE FILTER COMMAND...: applies a jq filter, with what the command prints in the place of "@".
splice() {
	local text
	text=$(jq -c "$2" "$1")
	{ echo -n "${text%%'"@"'*}" && "${@:3}" && echo -n "${text#*'"@"'}"; } >"$1"
}

# pad FILE BYTES: adds blanks up to that size.
pad() {
	local missing=$(($2 - $(stat -c %s "$1")))
	((missing >= 0)) && repeat ' ' "$missing" >>"$1"
}

cached_filler() {
	[[ -e $BATS_FILE_TMPDIR/$1 ]] || filler "$1" >"$BATS_FILE_TMPDIR/$1"
	cat "$BATS_FILE_TMPDIR/$1"
}

setup() {
	common_setup
	open_lab
	use_recording_runtime
	lay_out_as_docker app
	SPEC=$BUNDLE/config.json PROCESS=$LAB/process.json
	jq .process "$SPEC" >"$PROCESS"
	CREATE=(create --bundle "$BUNDLE" "$ID")
	EXEC=(exec --process "$PROCESS" "$ID")
}

teardown() {
	common_teardown
	close_lab
}

# capped ARGUMENTS...: runs idshim, as at a first start if the verb is `create`.
capped() {
	[[ $1 != create ]] || rm -rf "$STATE"
	: >"$HANDED"
	status=0
	output=$(prlimit --as=$((128 * MIB)) --core=0 "$BUILD/idshim" --root "$LAB/root" "$@" 2>&1) || status=$?
}

works() {
	capped "$@"
	assert_success && [[ -s $HANDED ]]
}

# refused CODE TEXT ARGUMENTS...
refused() {
	capped "${@:3}"
	assert_status 1 && assert_refused "$1" "$2" && [[ ! -s $HANDED ]]
}

# at_the_limit FILE CODE ARGUMENTS...: the file works at 16 MiB, and is refused with one byte more.
at_the_limit() {
	pad "$1" "$LIMIT" && works "${@:3}" && pad "$1" $((LIMIT + 1)) && refused "$2" '16 MiB' "${@:3}"
}

# in_shapes FILE CODE 'SHAPE FILTER'... -- ARGUMENTS...: at_the_limit for each shape, put where FILTER says.
in_shapes() {
	local file=$1 code=$2 shapes=() shape failed=0
	for shape in "${@:3}"; do
		[[ $shape != -- ]] || break
		shapes+=("$shape")
	done
	shift $((3 + ${#shapes[@]}))
	cp "$file" "$LAB/original"
	for shape in "${shapes[@]}"; do
		# A shape with a + before it is for the full form alone.
		[[ $shape != +* || $(scaled '' full) ]] || continue
		shape=${shape#+}
		cp "$LAB/original" "$file"
		splice "$file" "${shape#* } = \"@\"" cached_filler "${shape%% *}"
		at_the_limit "$file" "$code" "$@" || { echo "^^^ with $shape" >&2 && failed=1; }
	done
	((!failed))
}

@test "a spec may have 16 MiB, in any shape" {
	in_shapes "$SPEC" bundle-invalid 'string .process.args[1]' '+values .extra' 'variables .process.env' \
		'+labels .annotations' '+escapes .annotations.a' '+keys .extra' '+paths .linux.readonlyPaths' \
		-- "${CREATE[@]}"
}

@test "a process file may have 16 MiB, in any shape" {
	works "${CREATE[@]}"
	in_shapes "$PROCESS" bundle-invalid 'string .args[1]' '+values .extra' '+keys .extra' \
		'+variables .env' '+escapes .args[1]' -- "${EXEC[@]}"
}

@test "an image's config may have 16 MiB, in any shape" {
	in_shapes "$IMAGE_CONFIG" bundle-invalid 'string .config.Labels.a' '+values .history' \
		'+keys .config.Labels' '+variables .config.Env' '+escapes .author' -- "${CREATE[@]}"
}

@test "the configuration may have 16 MiB, in any shape" {
	echo '{"grants": [{"volume": "a", "access": "ro", "identities": "any"}]}' |
		jq --slurpfile more "$CONFIG" '. + $more[0]' >"$LAB/config"
	cp "$LAB/config" "$CONFIG"
	in_shapes "$CONFIG" config-invalid 'string .grants[0].volume' '+grants .grants' '+paths .image_stores' \
		-- "${CREATE[@]}"
}

# too_many FILE CODE SHAPE FILTER ARGUMENTS...
too_many() {
	local limit=100000
	[[ $1 != "$CONFIG" ]] || limit=500000
	cp "$1" "$LAB/original"
	splice "$1" "$4 = \"@\"" cached_filler "$3"
	refused "$2" "$limit items" "${@:5}"
	cp "$LAB/original" "$1"
}

@test "the lists that idshim looks into may have 100000 items, and the configuration 500000" {
	too_many "$SPEC" bundle-invalid keys .annotations "${CREATE[@]}"
	too_many "$CONFIG" config-invalid values .grants "${CREATE[@]}"
	[[ $(scaled '' full) ]] || return 0
	too_many "$SPEC" bundle-invalid values .process.user.additionalGids "${CREATE[@]}"
	too_many "$IMAGE_CONFIG" bundle-invalid keys .config "${CREATE[@]}"
	works "${CREATE[@]}"
	too_many "$PROCESS" bundle-invalid values .user.additionalGids "${EXEC[@]}"
}

@test "where the hook runs, the rewritten spec must fit too" {
	local missing
	mkdir "$LAB/data"
	configure '{"identity": {"source": "fixed", "uid": 1000, "gid": 1001}}'
	make_bundle "$LAB/plain" '.mounts += [{destination: "/data", type: "bind", source: $from, options: ["bind"]}]' \
		--arg from "$LAB/data"
	splice "$LAB/plain/config.json" '.x = "@"' cached_filler string
	run shim run --bundle "$LAB/plain" plain
	assert_success
	assert_contains uid=1000

	# Blanks would not survive the rewrite, so the string grows. Its key sorts last.
	truncate -s -2 "$LAB/plain/config.json"
	missing=$((LIMIT - 2 - $(stat -c %s "$LAB/plain/config.json")))
	{ repeat x "$missing" && printf '"}'; } >>"$LAB/plain/config.json"
	run shim run --bundle "$LAB/plain" plain
	assert_refused bundle-invalid '16 MiB'
	refute_contains uid=
}

# nests_to_the_limit FILE ARGUMENTS...
nests_to_the_limit() {
	local depth
	cp "$1" "$LAB/original"
	for depth in 64 100000 63; do
		cp "$LAB/original" "$1"
		splice "$1" '.extra = "@"' nested "$depth"
		((depth == 63)) || refused bundle-invalid '64 levels' "${@:2}"
	done
	works "${@:2}"
}

@test "JSON may nest 64 levels deep" {
	nests_to_the_limit "$SPEC" "${CREATE[@]}"
	nests_to_the_limit "$IMAGE_CONFIG" "${CREATE[@]}"
	nests_to_the_limit "$PROCESS" "${EXEC[@]}"

	# No key of the configuration takes so deep a value, so the cause is all that differs.
	splice "$CONFIG" '.reserved = "@"' nested 63
	refused config-invalid 'must be a string' "${CREATE[@]}"
	use_recording_runtime
	splice "$CONFIG" '.reserved = "@"' nested 64
	refused config-invalid '64 levels' "${CREATE[@]}"
}

@test "a fault at the very end of 16 MiB is found within the caps" {
	local shape
	cp "$SPEC" "$LAB/original"
	for shape in $(scaled keys 'keys values string escapes'); do
		cp "$LAB/original" "$SPEC"
		splice "$SPEC" '.extra = "@" | .last = "deep"' cached_filler "$shape"
		truncate -s -7 "$SPEC"
		nested 64 >>"$SPEC"
		refused bundle-invalid '64 levels' "${CREATE[@]}"
	done
}

declare_user() {
	echo "{\"config\": {\"User\": \"$1\"}}" >"$IMAGE_CONFIG"
	sed -i "s/\"User\": \"[^\"]*\"/\"User\": \"$1\"/" "${STATE%/*}/config.v2.json"
}

# resolves_to UID GID
resolves_to() {
	works "${CREATE[@]}"
	output=$(<"$STATE/guest/identity.json")
	assert_contains "\"uid\":$1,\"gid\":$2,"
}

# account_file_at_the_limit FILE ENTRY COMMAND...: the command prints the lines before the entry.
account_file_at_the_limit() {
	{ "${@:3}" && printf '\n%s\n' "$2"; } >"$ROOTFS/etc/$1"
	pad "$ROOTFS/etc/$1" "$LIMIT"
	resolves_to 1000 50
	echo >>"$ROOTFS/etc/$1"
	refused account-file '16 MiB' "${CREATE[@]}"
	truncate -s -1 "$ROOTFS/etc/$1"
}

long_lines() {
	for _ in {1..15}; do
		repeat :::::::::::::::: "$MIB" && echo
	done
}

@test "account files may have 16 MiB each, in any shape" {
	local user=app:x:1000:1001::/:/bin/sh size=$((LIMIT - SLACK))
	declare_user app:staff
	account_file_at_the_limit passwd "$user" numbered u ':x:7:7::/:/bin/sh\n' "$size"
	account_file_at_the_limit group staff:x:50: numbered g ':x:7:app,other\n' "$size"
	[[ $(scaled '' full) ]] || return 0
	account_file_at_the_limit passwd "$user" long_lines
	account_file_at_the_limit group staff:x:50: long_lines
	account_file_at_the_limit passwd "$user" bash -c "yes '' | head -c $size"
}

@test "a line may have 1 MiB, a name 256 bytes, and an ID 31 bits" {
	local name entry
	declare_user app:staff
	for entry in 'passwd app:x:1000:1001::/:/' 'group staff:x:50:'; do
		name=$ROOTFS/etc/${entry% *} entry=${entry#* }
		{ echo -n "$entry" && repeat x $((MIB + 1 - ${#entry})); } >"$name"
		refused account-file '1 MiB' "${CREATE[@]}"
		truncate -s -1 "$name"
		resolves_to 1000 50
	done

	name=$(repeat n 256)
	printf '%s\n' "$name:x:1000:1001::/:/" "${name}n:x:1002:1001::/:/" \
		top:x:2147483647:2147483647::/:/ over:x:2147483648:1::/:/ >"$ROOTFS/etc/passwd"
	echo "$name:x:60:" >"$ROOTFS/etc/group"
	declare_user "$name:$name" && resolves_to 1000 60
	declare_user "${name}n" && refused user-malformed '256 bytes' "${CREATE[@]}"
	declare_user "1000:${name}n" && refused user-malformed '256 bytes' "${CREATE[@]}"
	declare_user 1002 && refused account-file 'line 2' "${CREATE[@]}"

	declare_user top && resolves_to 2147483647 2147483647
	declare_user 2147483647:2147483647 && resolves_to 2147483647 2147483647
	declare_user over && refused account-file 'line 4' "${CREATE[@]}"
	declare_user 2147483648:1 && refused user-malformed 2147483647 "${CREATE[@]}"
	declare_user 1:2147483648 && refused user-malformed 2147483647 "${CREATE[@]}"
}

# never_read FILE CODE ARGUMENTS...: refuses a sparse file of 1 GiB there, a FIFO and an endless device.
never_read() {
	mv "$1" "$LAB/original"
	truncate -s 1G "$1"
	refused "$2" '16 MiB' "${@:3}"
	rm "$1" && mkfifo -m 644 "$1"
	refused "$2" 'regular file' "${@:3}"
	rm "$1" && mknod -m 644 "$1" c 1 5
	refused "$2" 'regular file' "${@:3}"
	mv "$LAB/original" "$1"
}

@test "a sparse gigabyte, a FIFO and an endless device are refused wherever idshim reads" {
	declare_user app:staff
	never_read "$ROOTFS/etc/passwd" account-file "${CREATE[@]}"
	never_read "$ROOTFS/etc/group" account-file "${CREATE[@]}"
	never_read "$SPEC" bundle-invalid "${CREATE[@]}"
	never_read "$IMAGE_CONFIG" bundle-invalid "${CREATE[@]}"
	never_read "${STATE%/*}/config.v2.json" engine-unreadable "${CREATE[@]}"
	works "${CREATE[@]}"
	never_read "$STATE/guest/identity.json" record-invalid "${EXEC[@]}"
	never_read "$CONFIG" config-invalid "${CREATE[@]}"
}

@test "a process file may be a stream, but not an endless one" {
	works "${CREATE[@]}"
	refused bundle-invalid '16 MiB' exec --process /dev/zero "$ID"
}

# instructions COUNT SPEC-FILTER [CONFIG-FILTER]: prints how many it takes to judge and rewrite a
# spec with that many of something. In the filters, `n` yields each number as a string.
instructions() {
	local define="def n: range($1) | tostring; \"$LAB\" as \$lab |"
	[[ -e $LAB/spec ]] || { cp "$SPEC" "$LAB/spec" && cp "$CONFIG" "$LAB/config"; }
	jq -c "$define $2" "$LAB/spec" >"$SPEC"
	jq -c "$define ${3:-.}" "$LAB/config" >"$CONFIG"
	LD_PRELOAD=$LAB/openat.so valgrind --quiet --tool=callgrind --callgrind-out-file="$LAB/counts" \
		"$BUILD/idshimctl" check --bundle "$BUNDLE" &>"$LAB/said"
	(($? == ${EXPECT:-0})) && sed -n 's/^summary: //p' "$LAB/counts"
}

# linear SPEC-FILTER [CONFIG-FILTER]: four times as many take less than five times the instructions.
linear() {
	local few many
	few=$(instructions 500 "$@") && many=$(instructions 2000 "$@") || fail "$(head -c 500 "$LAB/said")" || return
	((many < 5 * few)) || fail "$few instructions became $many, with $*"
}

@test "the work grows in line with the number of anything" {
	local bind='{destination: ("/m/" + n), source: "\($lab)/data", options: ["bind"]}'
	local grant='{path: "\($lab)/data", access: "rw", identities: "any"}'
	mkdir "$LAB/data"
	cc -D_GNU_SOURCE -shared -fPIC -o "$LAB/openat.so" "$REPO/bats/probes/plain-openat.c"
	linear ".mounts += [{destination: (\"/t/\" + n), type: \"tmpfs\", source: \"tmpfs\"}, $bind]" ".grants = [$grant]"
	linear '.linux.devices = [{path: ("/dev/d" + n), type: "c", major: 1, minor: 3, fileMode: 438}]'
	linear '.annotations = ([{key: ("run.oci." + n), value: ""}] | from_entries) | .process.env += ["LD_" + n + "=1"] |
		.process.user.additionalGids = [n | tonumber + 100000]'
	[[ $(scaled '' full) ]] || return 0
	EXPECT=1 linear ".mounts += [$bind]"
	linear '.linux.maskedPaths += ["/m/" + n]'
	linear '.process.capabilities.bounding += ["CAP_" + n]'
	linear '.mounts[1].options += ["o" + n]'
	linear '.process.args += [n]'
	linear . ".grants = [n as \$n | $grant | .path += \$n]"
	linear . ".grants = [$grant | .identities = [\"1:1\" + n]]"
}
