// Preloaded into adbd, which left alone serves a shell to every address of the machine and to
// vsock. This makes it use the socket that it inherits, or not run at all.
#include <cstdlib>
#include <string>

namespace android::base {
bool SetProperty(const std::string &key, const std::string &value);
}

__attribute__((constructor)) static void
use_inherited_socket()
{
	unsetenv("LD_PRELOAD");
	if (!android::base::SetProperty("service.adb.listen_addrs", "acceptfd:9"))
		abort();
}
