//! Hands an argument to a validator that spells its type in another way than the RPC does.

use std::marker::PhantomData;
use std::ops::Deref;

/// Holds where a `&Self` coerces to a `&Wanted`. `Steps` keeps the implementations apart.
#[diagnostic::on_unimplemented(
    message = "the validator takes `&{Wanted}`, but this argument of its RPC is `{Self}`",
    label = "not the type of the RPC's argument",
    note = "write `&{Self}`: a validator takes the arguments of its RPC by reference, in their order"
)]
pub trait LendsAs<Wanted: ?Sized, Steps> {
    /// The coerced reference.
    fn lend(&self) -> &Wanted;
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> LendsAs<T, ()> for T {
    #[inline]
    fn lend(&self) -> &T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T, const N: usize> LendsAs<[T], [(); 0]> for [T; N] {
    #[inline]
    fn lend(&self) -> &[T] {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T, Wanted: ?Sized, Steps> LendsAs<Wanted, PhantomData<Steps>> for T
where
    T: Deref<Target: LendsAs<Wanted, Steps> + 'static> + ?Sized,
{
    #[inline]
    fn lend(&self) -> &Wanted {
        (**self).lend()
    }
}
