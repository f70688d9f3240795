#include "core/permissions.h"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <string>

namespace cda {
namespace {

/// Without its access list, a file's group would get what the list gave to any user.
bool copy_access_list(const std::filesystem::path& original, int descriptor) {
  constexpr const char* attribute = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(original.c_str(), attribute, list.data(), list.size());
  if (size > 0) return fsetxattr(descriptor, attribute, list.data(), size, 0) == 0;
  fremovexattr(descriptor, attribute);  // The folder's default.
  return true;
}

}  // namespace

void copy_permissions(const std::filesystem::path& original, int descriptor) {
  struct stat status {};
  if (stat(original.c_str(), &status) != 0) return;
  // Only root can give a file away.
  const bool keeps_group = fchown(descriptor, status.st_uid, status.st_gid) == 0 ||
                           fchown(descriptor, static_cast<uid_t>(-1), status.st_gid) == 0;
  mode_t mode = status.st_mode & ACCESSPERMS;
  if (!keeps_group || !copy_access_list(original, descriptor))
    mode = (mode & ~S_IRWXG) | (mode & (mode & S_IRWXO) << 3);  // The group gets no more than everyone.
  fchmod(descriptor, mode);
}

}  // namespace cda
