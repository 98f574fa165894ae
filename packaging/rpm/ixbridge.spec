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

# The %%install section compiles the Python package with its own interpreter. A distribution's step
# may use Python 2, which fails on it and on the CMake modules' script.
%global __brp_python_bytecompile %{nil}
%global __python /bin/true

# Names the sources as the debug packages will, wherever the build runs.
%global debug_sources /usr/src/debug/%%{name}-%%{version}-%%{release}.%%{_arch}

Name:           ixbridge
Version:        0.3.0
Source0:        %{name}-%{version}.tar.gz

# The release and the dependencies must be known before %%prep, so the tarball is asked for them.
%global host_facts ask() { folder=$(mktemp -d) && tar -xf "%{SOURCE0}" -C "$folder" && "$folder"/*/packaging/host-facts "$@"; rm -rf "$folder"; }; ask

%if %{with corex}
%global labels %(%{host_facts} labels %{?cmake_options})
%global label %(labels="%{labels}"; printf .%%s ${labels:-corex} | tr -d -)
%global labelled_names %(labels="%{labels}"; printf 'ixbridge-%%s ' ${labels:-corex})
# No host-only package, of whatever version, sorts above a vendor build.
Epoch:          1
%endif
%if %{with torch}
%global torch_file %(%{host_facts} torch "%{torch_python}")
%global torch_owner %(%{host_facts} torch-owner rpm "%{torch_python}")
%global unowned_libraries %(%{host_facts} unowned-libraries)
%if "%{torch_python}" == "%{_bindir}/python3"
%global __requires_exclude ^(%{unowned_libraries})[.]so
%else
%global __requires_exclude ^(%{unowned_libraries}|libpython3[.][0-9]+)[.]so
%endif
%global __provides_exclude ^(_native|ix_[a-z0-9_]*bridge[a-z0-9_]*)[.]
%endif

Release:        %{?ixbridge_release}%{!?ixbridge_release:1}%{?label}%{?dist}
Summary:        Probed and verified bridge to Iluvatar's ixformer
# No licence has been chosen. cpack reads this field too, and debian/copyright repeats it.
License:        LicenseRef-not-chosen
ExclusiveArch:  x86_64 aarch64

%global this_build %{?epoch:%{epoch}:}%{version}-%{release}

BuildRequires:  cmake >= 3.16
BuildRequires:  gcc
BuildRequires:  libstdc++
BuildRequires:  make
BuildRequires:  pkgconfig(libelf)
%if %{with torch}
BuildRequires:  gcc-c++
%if "%{torch_python}" == "%{_bindir}/python3"
BuildRequires:  python3-devel
# The distribution's torch, unless the vendor's or pip's is meant.
%if %{without corex} && ("%{torch_file}" == "" || "%{torch_owner}" != "")
BuildRequires:  pybind11-devel
BuildRequires:  python3-torch
%endif
%endif
# For the check after an install.
Requires:       %{name}-tools%{?_isa} = %{this_build}
%endif
%if %{with corex}
Provides:       %{labelled_names}
%endif

%description
A C library of operators for the inference of large language models. Each
runs on the best provider that was found when the package was built: the
vendor's library, device kernels, PyTorch or portable C. The trial program
shows on a real card which providers compute the right values.

%package devel
Summary:        Header and CMake modules for ixbridge
Requires:       %{name}%{?_isa} = %{this_build}
Requires:       %{name}-tools%{?_isa} = %{this_build}

%description devel
The header, the pkg-config file and the CMake package of ixbridge, with modules
that find CoreX, probe a library's symbols and verify what was linked.

%package tools
Summary:        Checker that tells whether a shared library will load, and why not
# Its demangler is opened at run time, which no dependency generator sees.
Requires:       libstdc++.so.6()(64bit)
# Only for reading packages.
Recommends:     libarchive.so.13()(64bit)

%description tools
The bridgecheck program verifies the exports and imports of ELF files without
running them, and explains each failure. It needs no CoreX, torch or Python.
A macro gives other spec files the same check. The package also holds the
manual of ixbridge.

%if %{with torch}
%package -n python3-%{name}
Summary:        Python module for ixbridge
Requires:       %{name}%{?_isa} = %{this_build}
%if "%{torch_python}" == "%{_bindir}/python3"
Requires:       %{torch_python}
%endif
%if "%{torch_owner}" != ""
Requires:       %{torch_owner}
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
    -DIXBRIDGE_REQUIRE_LABELS="%{labels}" \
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
for name in ixbridge _ixbridge_plugin ixbridge_vllm-1.dist-info \
    ix_full_bridge.so ix_full_bridge_v2.so ix_moe_bridge.so; do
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
sh build/packaging/run-example build/bin/moe_layer

# Newer distributions run ldconfig by themselves, and define this macro as empty.
%if %{defined ldconfig_scriptlets}
%ldconfig_scriptlets
%else
%post -p /sbin/ldconfig
%postun -p /sbin/ldconfig
%endif

%posttrans -f build/packaging/scripts/rpm-verify

%files
%{_libdir}/libixbridge.so.0
%{_libdir}/libixbridge.so.0.*
%dir %{_datadir}/ixbridge
%{_datadir}/ixbridge/ixbridge.exports
%{_bindir}/ixbridge-trial
%{_libdir}/ixbridge/
%{_mandir}/man1/ixbridge-trial.1*
%{_datadir}/bash-completion/completions/ixbridge-trial
%dir %{_sysconfdir}/ixbridge
# rpm deletes a plain ghost with its package, but leaves one that is configuration under its own
# name. So a reinstall goes by the profile again, and what was found wrong stays out of use.
%ghost %config(noreplace) %attr(0644,root,root) %{_sysconfdir}/ixbridge/trial-profile.txt

%files devel
%{_includedir}/ixbridge.h
%{_libdir}/libixbridge.so
%{_libdir}/cmake/ixbridge/
%{_libdir}/pkgconfig/ixbridge.pc

%files tools
%doc %{_datadir}/doc/ixbridge/
%{_bindir}/bridgecheck
%{_bindir}/ixbridge-plan
%{_mandir}/man1/ixbridge-plan.1*
%dir %{_datadir}/ixbridge
%{_datadir}/ixbridge/legacy-bridge.exports
%{_mandir}/man1/bridgecheck.1*
%{_mandir}/man5/bridgecheck-manifest.5*
%{_datadir}/bash-completion/completions/bridgecheck
%{_prefix}/lib/rpm/macros.d/macros.ixbridge

%if %{with torch}
%files -n python3-%{name} -f python.files
%endif

%changelog
* Thu Dec 31 2026 Ixbridge maintainers <maintainers@users.noreply.ixbridge.example> - 0.3.0-1
- The trial's profile outlasts a removal
- CHANGELOG.md in the source has the other changes and their upgrade steps

* Fri Dec 25 2026 Ixbridge maintainers <maintainers@users.noreply.ixbridge.example> - 0.2.0-1
- A vendor build has epoch 1, and its SDK and card in its release
- The Python package depends on torch where a package owns it
- The bridge is verified after an install

* Fri Dec 25 2026 Ixbridge maintainers <maintainers@users.noreply.ixbridge.example> - 0.1.0-1
- First release
