// Since GCC 13, std::string's inline code calls one function that earlier libstdc++.so lack. With a copy of
// it, the installed library links with a system's GCC 12. tests/system/check-library finds any other.
#include <string>

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE >= 13 && _GLIBCXX_USE_CXX11_ABI
template void std::string::_M_replace_cold(char*, size_type, const char*, size_type, size_type);
#endif
