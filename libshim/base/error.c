#include "base/error.h"

#include "base/mem.h"

static const char *const code_names[] = {
    [ERROR_USER_MISSING] = "user-missing",
    [ERROR_USER_ROOT] = "user-root",
    [ERROR_USER_MALFORMED] = "user-malformed",
    [ERROR_USER_UNKNOWN] = "user-unknown",
    [ERROR_GROUP_UNKNOWN] = "group-unknown",
    [ERROR_GROUP_REQUIRED] = "group-required",
    [ERROR_ACCOUNT_FILE] = "account-file",
    [ERROR_USER_OVERRIDE] = "user-override",
    [ERROR_ID_UNMAPPED] = "id-unmapped",
    [ERROR_GROUPS_RETAINED] = "groups-retained",
    [ERROR_MOUNT_FORBIDDEN] = "mount-forbidden",
    [ERROR_HOST_ACCESS] = "host-access",
    [ERROR_PATH_RESERVED] = "path-reserved",
    [ERROR_RECORD_INVALID] = "record-invalid",
    [ERROR_CONFIG_INVALID] = "config-invalid",
    [ERROR_BUNDLE_INVALID] = "bundle-invalid",
    [ERROR_ENGINE_UNREADABLE] = "engine-unreadable",
    [ERROR_USAGE] = "usage",
    [ERROR_DROP_FAILED] = "drop-failed",
    [ERROR_SYSTEM] = "system-error",
    [ERROR_INSTALL_BROKEN] = "install-broken",
};

const char *error_code_name(enum error_code code)
{
    return code_names[code];
}

void errors_add(struct errors *errors, enum error_code code, const char *format, ...)
{
    if (errors->count == ERRORS_KEPT) {
        errors->dropped++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    struct error error = {code, text_vformat(format, arguments)};
    va_end(arguments);
    MEM_APPEND(errors->items, errors->count) = error;
}

const char *errors_message(const struct errors *errors, size_t index, size_t shown)
{
    const char *message = errors->items[index].message;
    size_t more = index + 1 == shown ? errors->count + errors->dropped - shown : 0;
    return more ? text_format("%s (and %zu more violations)", message, more) : message;
}

char *errors_format(const struct errors *errors)
{
    struct strings lines = {0};
    size_t shown = errors->count < ERRORS_SHOWN ? errors->count : ERRORS_SHOWN;
    for (size_t i = 0; i < shown; i++)
        strings_add(&lines, text_format("idshim: %s: %s", error_code_name(errors->items[i].code),
                                        errors_message(errors, i, shown)));
    return strings_join(&lines, "\n");
}
