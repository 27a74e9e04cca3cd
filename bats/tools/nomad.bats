#!/usr/bin/env bats
# Nomad's Docker driver.

load ../lib/helpers
load ../lib/tools

setup() {
	tool_setup
	make_shared_image
	make_image rooted
	engine tag app app:1 && engine tag rooted rooted:1
	# On a disk that is rather full, Nomad would remove a task's files as soon as it ends.
	echo 'client { cpu_total_compute = 2000
		gc_disk_usage_threshold = 100
		gc_inode_usage_threshold = 100 }
		consul { auto_advertise = false
		server_auto_join = false
		client_auto_join = false }
		client { options = { "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault" } }
		disable_update_check = true' >"$BATS_TEST_TMPDIR/alone.hcl"
	nomad agent -dev -data-dir /opt/nomad/data -config "$REPO/examples/tools/nomad.hcl" \
		-config "$BATS_TEST_TMPDIR/alone.hcl" &>"$BATS_TEST_TMPDIR/nomad.log" 3>&- &
	NOMAD=$!
	wait_for node_is_ready || { tail "$BATS_TEST_TMPDIR/nomad.log" && return 1; }
}

teardown() {
	kill "$NOMAD"
	wait "$NOMAD" || true
	restore_default_runtime
}

node_is_ready() {
	[[ $(nomad node status -self -json 2>/dev/null | jq '.Status == "ready" and .Drivers.docker.Healthy') == true ]]
}

# run_job NAME CONFIG: runs a batch job to its end, and prints its task's events and report.
# The report is a file, since Nomad can miss the output of a task that ends at once.
run_job() {
	local allocation
	nomad job run -detach - >/dev/null <<-HCL || return
		job "$1" {
		  type = "batch"
		  group "work" {
		    restart { attempts = 0 }
		    reschedule { attempts = 0 }
		    task "work" {
		      driver = "docker"
		      config {
		        args = ["sh", "-c", "(id; grep NoNewPrivs /proc/self/status) >/local/report"]
		        $2
		      }
		    }
		  }
		}
	HCL
	wait_for job_has_ended "$1" || return
	allocation=$(nomad job allocs -json "$1" | jq -r '.[0].ID')
	nomad alloc status "$allocation"
	nomad alloc fs "$allocation" work/local/report || true
}

job_has_ended() {
	nomad job allocs -json "$1" | jq -e '.[0].ClientStatus | . == "complete" or . == "failed"' >/dev/null
}

@test "a job runs confined, cannot choose another runtime, and shows its refusal in its status" {
	configure_example nomad.json
	run run_job confined 'image = "app:1"'
	assert_contains $'uid=1000(app) gid=1001(app)\nNoNewPrivs:\t1'
	run run_job escaping $'image = "app:1"\nruntime = "runc"'
	assert_contains 'requested runtime "runc" is not allowed'
	run run_job refused 'image = "rooted:1"'
	assert_contains 'idshim: user-missing:'
}
