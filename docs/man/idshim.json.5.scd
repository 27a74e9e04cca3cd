idshim.json(5)

# NAME

idshim.json - the configuration of idshim

# SYNOPSIS

_/etc/idshim/config.json_++
_/etc/idshim/NAME.json_

# DESCRIPTION

The configuration is one JSON object. The file and every key are optional. Called
through a link named *idshim-*_NAME_, the runtime reads _NAME.json_, which must exist.
Under a rootless engine, _~/.config/idshim/_ comes first. Files never merge.

An unknown key, a wrong type, or a file that others may write is *config-invalid*.
That stops new starts, never an exec or a kill.

# KEYS

*runtime*
	The name or absolute path of the runtime to hand off to. The default is
	runc, else crun.

*identity*
	*{"source":"image"}*, the default, or *{"source":"fixed","uid":1500,"gid":1500}*.
	Neither ID may be 0. Fixed mode allows binds and named volumes.

*enforcement*
	*"enforce"*, the default, or *"audit"*, which runs new containers untouched and
	logs what would be refused.

*enforce_since*
	An RFC 3339 time, not in the future. A container created before it, with no
	record, runs untouched.

*grants*
	A list of storage that image mode allows. See GRANTS.

*reserved*
	A list of more paths in the container that no mount or working directory
	may overlap.

*allow_user_namespaces*
	*true* lets the agent make user namespaces. The default is *false*.

*supervisor*
	*{"program":*_path_*,"mounts":[*_path_...*]}*: a static program that runs as root
	in place of *idshim-init*(8), and the host paths that may be bound read-only
	inside the reserved roots.

*image_stores*
	A list of Podman's image stores outside its graph root.

*audit_log*
	Where events go. The default is _/var/log/idshim/events.jsonl_ or, rootless,
	_~/.local/state/idshim/events.jsonl_.

# GRANTS

*path*, *volume* or *device*
	What is granted. A path covers all below it, and the longest path decides.

*access*
	*"ro"* or *"rw"*.

*identities*
	A list of "_UID_:_GID_" pairs, or *"any"*.

*owner*
	Optional, and not for a device: a "_UID_:_GID_" pair. The mount is ID-mapped, so
	that the agent sees this owner's files as its own.

# EXAMPLES

```
{
  "runtime": "crun",
  "grants": [
    {"path": "/srv/models", "access": "ro", "identities": ["1000:1001"]}
  ]
}
```

# SEE ALSO

*idshim*(8), *idshimctl*(8)
