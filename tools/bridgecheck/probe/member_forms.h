// The C++ that a probe of a class member starts with. forms.c holds its text and uses each part.

template <class T> struct ixbridge_same { typedef T type; };

// The address of a static or a non-static member of exactly the type T.
template <class C, class T> constexpr T *ixbridge_address(typename ixbridge_same<T>::type *member) {
    return member;
}

template <class C, class T>
constexpr T C::*ixbridge_address(typename ixbridge_same<T>::type C::*member) {
    return member;
}

// Never defined. An argument that is made by it needs no constructor.
template <class T> T ixbridge_value();

struct ixbridge_place {};
void *operator new(decltype(sizeof 0), ixbridge_place);

// A constructor has no address, and a virtual function's is a number, so these are called. N is
// the symbol's index, by which the call is found in the assembly.
template <int N, class Parameters> struct ixbridge_call;

template <int N, class C, class Parameters, bool = __is_abstract(C)> struct ixbridge_call_new;

template <int N, class C, class... A> struct ixbridge_call_new<N, C, void(A...), false> {
    void call() {
        ::new (ixbridge_place{}) C(ixbridge_value<A>()...);
    }
};

template <int N, class C, class... A> struct ixbridge_call_new<N, C, void(A...), true> : C {
    ixbridge_call_new() : C(ixbridge_value<A>()...) {}
};

template <int N, class C> struct ixbridge_call_delete {
    void call() {
        ixbridge_value<C &>().C::~C();
    }
};
