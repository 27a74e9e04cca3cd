#include "container.h"

#include <unistd.h>

struct config config;
struct subject subject;
struct verdict verdict;

const char *container_spec(const char *patch)
{
    return patched(
        "{'root':{'path':'rootfs'},"
        "'process':{'user':{'uid':54321,'gid':54322},'args':['id'],'cwd':'/'},"
        "'mounts':[" MOUNT(
            "proc", "/proc",
            "") "],"
                "'linux':{'namespaces':[{'type':'pid'},{'type':'ipc'},{'type':'mount'}]}}",
        patch);
}

const char *container_maps(uint32_t uid, uint32_t gid)
{
    return text_format("'linux':{'+namespaces':[{'type':'user'}],'uidMappings':["
                       "{'containerID':0,'hostID':%u,'size':1},"
                       "{'containerID':54321,'hostID':%u,'size':1}],'gidMappings':["
                       "{'containerID':0,'hostID':%u,'size':1},"
                       "{'containerID':54322,'hostID':%u,'size':1}]}",
                       geteuid(), uid, getegid(), gid);
}

int container_open(struct container container)
{
    make_tree("rootfs/bin/id:755");
    make_tree(container.tree);
    make_file("config.json", container_spec(container.spec));
    config = (struct config){0};
    assert_text(config_parse(bytes_of(patched("{}", container.config)), &config), NULL);
    return subject_open(&config, expand("@"), "config.json", "c", &subject, &errors);
}

int container_judge(struct container container)
{
    assert_outcome(container_open(container), NULL);
    if (container.origin.kind != ORIGIN_UNPROVEN)
        subject.facts.origins[subject.spec.mount_count - 1] = container.origin;
    return verdict_reach(&subject, &verdict, &errors);
}
