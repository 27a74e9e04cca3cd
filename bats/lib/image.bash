# Root filesystems and images, made from busybox-static.

# Fills a folder with the default root filesystem.
write_default_rootfs() {
	mkdir -p "$1"/{bin,etc,root,home/app}
	mkdir -m 1777 "$1/tmp"
	chown 1000:1001 "$1/home/app"
	cp /bin/busybox "$1/bin/busybox"
	chroot "$1" /bin/busybox --install -s /bin
	printf '%s\n' root:x:0:0:root:/root:/bin/sh app:x:1000:1001:app:/home/app:/bin/sh >"$1/etc/passwd"
	printf '%s\n' root:x:0:app wheel:x:10:app staff:x:50:app app:x:1001: >"$1/etc/group"
}

# make_rootfs DIR [SHELL]: makes the default root filesystem at DIR, then runs SHELL with DIR as its cwd.
make_rootfs() {
	write_default_rootfs "$1" || return
	[[ ! ${2-} ]] || (cd "$1" && bash -ec "$2")
}

# Runs the client on the store that holds the set-up's images, which `engine` may only read.
image_engine() {
	if has_trait additional-store; then
		CONTAINERS_STORAGE_CONF=$WORK/image-store.conf engine --tmpdir /run/image-store/libpod "$@"
	else
		engine "$@"
	fi
}

# import_image NAME SHELL [-c CHANGE]...: imports the default root filesystem, as SHELL leaves it.
import_image() {
	local name=$1 dir status=0
	# Podman would file a bare name under a public registry. The bare name still finds this one.
	[[ $ENGINE != podman || $name == */* ]] || name=localhost/$name
	dir=$(mktemp -d)
	make_rootfs "$dir/rootfs" "$2" &&
		tar -C "$dir/rootfs" --numeric-owner --sparse --xattrs --xattrs-include='*' --sort=name \
			--mtime=@1000000000 --pax-option=delete=atime,delete=ctime -cf "$dir/tar" . &&
		image_engine import -c 'CMD ["/bin/sh"]' "${@:3}" - "$name" <"$dir/tar" &>"$dir/log" || status=$?
	((status == 0)) || cat "$dir/log" >&2
	rm -rf "$dir"
	return "$status"
}

# Prints the ID of the image that a name leads to now.
image_id() {
	engine image inspect --format '{{.Id}}' "$1"
}

# make_image NAME [-c CHANGE]... [--prepare SHELL]...: makes the image, unless NAME already is just that.
make_image() {
	local name=$1 recipe=${*@Q} note=$WORK/images/${1//\//_} changes=() prepare='' id
	if [[ -f $note && $(<"$note") == "$recipe $(image_id "$name" 2>/dev/null)" ]]; then
		return 0
	fi
	while (($# > 1)); do
		case $2 in
		-c | --change) changes+=(-c "$3") ;;
		--prepare) prepare+=$3$'\n' ;;
		*) echo "make_image: unknown option $2" >&2 && return 1 ;;
		esac
		shift 2
	done
	import_image "$name" "$prepare" "${changes[@]}" && id=$(image_id "$name") || return
	mkdir -p "$WORK/images"
	echo "$recipe $id" >"$note"
}
