# rpmbuild -tb ixbridge-VERSION.tar.gz [--with corex | --with torch] [--define 'NAME VALUE']...
#
#   --with corex      a vendor build: CoreX, ixformer, torch and the Python module
#   --with torch      torch and the Python module, with no SDK
#   torch_python      the interpreter whose torch and ixformer are meant
#   cmake_options     more arguments for CMake, such as -DCoreX_ROOT=..., quoted for the shell

%bcond_with corex
%bcond_with torch
%if %{with corex}
%global with_torch 1
%endif
%{!?torch_python:%global torch_python %(command -v python3 || echo python3)}

# The vendor's installer and pip put these on the host, so no package provides them.
%global unowned_libraries lib(c10|c10_cuda|torch|torch_cpu|torch_cuda|torch_python|ixformer|ixformer_[a-z]+|cuda|cudart|cublas|cuinfer)|_ixformer_torch[.][^.]+

%if %{with torch}
%if "%{torch_python}" == "%{_bindir}/python3"
%global __requires_exclude ^(%{unowned_libraries})[.]so
%else
%global __requires_exclude ^(%{unowned_libraries}|libpython3[.][0-9]+)[.]so
%endif
%global __provides_exclude ^(_native|ix_[a-z0-9_]*bridge[a-z0-9_]*)[.]
%endif
%if %{with corex}
# Only configure knows the SDK's version and the card's architecture.
%global __elf_provides %{_builddir}/%%{?buildsubdir}/packaging/rpm/provides %{__elf_provides}
%endif

# Names the sources as the debug packages will, wherever the build runs.
%global debug_sources /usr/src/debug/%%{name}-%%{version}-%%{release}.%%{_arch}

Name:           ixbridge
Version:        0.1.0
Release:        %{?ixbridge_release}%{!?ixbridge_release:1}%{?with_corex:.corex}%{?dist}
Summary:        Probed and verified bridge to Iluvatar's ixformer
# No licence has been chosen. cpack and the Debian files read this field too.
License:        LicenseRef-not-chosen
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  cmake >= 3.16
BuildRequires:  gcc
BuildRequires:  libstdc++
BuildRequires:  make
BuildRequires:  pkgconfig(libelf)
%if %{with torch}
BuildRequires:  gcc-c++
%endif

%description
A C library of 13 operators for the inference of large language models. Each
runs on the best provider that was found when the package was built: the
vendor's library, device kernels, PyTorch or portable C. The trial program
shows on a real card which providers compute the right values.

%package devel
Summary:        Header and CMake modules for ixbridge
Requires:       %{name}%{?_isa} = %{version}-%{release}
Requires:       %{name}-tools%{?_isa} = %{version}-%{release}

%description devel
The header, the pkg-config file and the CMake package of ixbridge, with modules
that find CoreX, probe a library's symbols and verify what was linked.

%package tools
Summary:        Checker that tells whether a shared library will load, and why not
# Its demangler is opened at run time, which no dependency generator sees.
Requires:       libstdc++.so.6()(64bit)

%description tools
The bridgecheck program verifies the exports and imports of ELF files without
running them, and explains each failure. It needs no CoreX, torch or Python.
A macro gives other spec files the same check.

%if %{with torch}
%package -n python3-%{name}
Summary:        Python module for ixbridge
Requires:       %{name}%{?_isa} = %{version}-%{release}
%if "%{torch_python}" == "%{_bindir}/python3"
Requires:       %{torch_python}
%endif

%description -n python3-%{name}
The operators of ixbridge on torch tensors, for the interpreter and the torch
that the package was built with.
%endif

%prep
%autosetup

%build
%set_build_flags
map="-fdebug-prefix-map=$PWD=%{debug_sources}"
if ${CC:-cc} -ffile-prefix-map=a=b -fsyntax-only -x c /dev/null 2>/dev/null; then
    map="-ffile-prefix-map=$PWD=%{debug_sources}"
fi
export CFLAGS="$CFLAGS $map" CXXFLAGS="$CXXFLAGS $map"
cmake -S . -B build \
    -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_INSTALL_PREFIX=%{_prefix} \
    -DCMAKE_INSTALL_LIBDIR=%{_lib} \
    -DCMAKE_INSTALL_SO_NO_EXE=OFF \
    -DIXBRIDGE_TESTS=OFF \
    -DIXBRIDGE_CBLAS=OFF \
%if %{with corex}
    -DIXBRIDGE_REQUIRE_COREX=ON \
%else
    -DCMAKE_DISABLE_FIND_PACKAGE_CoreX=ON \
    -DCMAKE_DISABLE_FIND_PACKAGE_Ixformer=ON \
%endif
%if %{with torch}
    -DPython3_EXECUTABLE="%{torch_python}" \
    -DIXBRIDGE_REQUIRE_PYTHON=ON \
    -DIXBRIDGE_INSTALL_PYTHONDIR="$(packaging/python-site "%{torch_python}")" \
%else
    -DCMAKE_DISABLE_FIND_PACKAGE_BridgeTorch=ON \
%endif
    %{?cmake_options}
cmake --build build -- %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build
# `ixbridge-trial --install` writes its profile here.
mkdir -p %{buildroot}%{_sysconfdir}/ixbridge

%if %{with torch}
site=$(packaging/python-site "%{torch_python}")
for name in ixbridge ix_full_bridge.so ix_full_bridge_v2.so ix_moe_bridge.so; do
    printf '"%%s"\n' "$site/$name"
done >python.files
# rpm removes bytecode that it knows of, even if Python wrote it later.
for level in -B -O -OO; do
    "%{torch_python}" -B $level -m compileall -q -f --invalidation-mode checked-hash \
        -d "$site" "%{buildroot}$site"
done

# The vendor's libraries and torch lie outside the loader's folders, and have no run path to each
# other. So their folders belong in ours, which check-rpaths calls invalid. Its other rules hold.
export QA_RPATHS=0x0002
%endif

# The gate. It runs when this script ends, which is after rpm's strip, and even with --nocheck.
trap 'test $? = 0 && cmake -DROOTS=%{buildroot} -P build/packaging/verify-staged.cmake || exit 1' EXIT

%check
build/bin/bridgecheck --version | grep -F -x 'bridgecheck %{version}'
test ! -e build/bin/moe_layer || build/bin/moe_layer

# Newer distributions run ldconfig by themselves, and define this macro as empty.
%if %{defined ldconfig_scriptlets}
%ldconfig_scriptlets
%else
%post -p /sbin/ldconfig
%postun -p /sbin/ldconfig
%endif

%files
%doc docs/operators.md
%{_libdir}/libixbridge.so.0{,.*}
%dir %{_datadir}/ixbridge
%{_datadir}/ixbridge/ixbridge.exports
%{_bindir}/ixbridge-trial
%{_libdir}/ixbridge/
%{_mandir}/man1/ixbridge-trial.1*
%dir %{_datadir}/bash-completion
%dir %{_datadir}/bash-completion/completions
%{_datadir}/bash-completion/completions/ixbridge-trial
%dir %{_sysconfdir}/ixbridge
%ghost %attr(0644,root,root) %{_sysconfdir}/ixbridge/trial-profile.txt

%files devel
%{_includedir}/ixbridge.h
%{_libdir}/libixbridge.so
%dir %{_libdir}/cmake
%{_libdir}/cmake/ixbridge/
%dir %{_libdir}/pkgconfig
%{_libdir}/pkgconfig/ixbridge.pc

%files tools
%{_bindir}/bridgecheck
%{_bindir}/ixbridge-plan
%{_mandir}/man1/ixbridge-plan.1*
%dir %{_datadir}/ixbridge
%{_datadir}/ixbridge/legacy-bridge.exports
%{_mandir}/man1/bridgecheck.1*
%{_mandir}/man5/bridgecheck-manifest.5*
%dir %{_datadir}/bash-completion
%dir %{_datadir}/bash-completion/completions
%{_datadir}/bash-completion/completions/bridgecheck
%dir %{_prefix}/lib/rpm
%dir %{_prefix}/lib/rpm/macros.d
%{_prefix}/lib/rpm/macros.d/macros.ixbridge

%if %{with torch}
%files -n python3-%{name} -f python.files
%endif

%changelog
* Fri Dec 25 2026 Ixbridge maintainers <maintainers@users.noreply.ixbridge.example> - 0.1.0-1
- First release
