#include "base/error.h"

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
    errors->items[errors->count++] = (struct error){code, text_vformat(format, arguments)};
    va_end(arguments);
}

char *errors_format(const struct errors *errors)
{
    struct strings lines = {0};
    for (size_t i = 0; i < errors->count; i++) {
        const struct error *error = &errors->items[i];
        const char *more = errors->dropped && i + 1 == errors->count
                               ? text_format(" (and %zu more violations)", errors->dropped)
                               : "";
        strings_add(&lines, text_format("idshim: %s: %s%s", error_code_name(error->code),
                                        error->message, more));
    }
    return strings_join(&lines, "\n");
}
