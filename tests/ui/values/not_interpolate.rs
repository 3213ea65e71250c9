use netcore::prelude::*;

#[derive(NetValue, Clone, Default)]
struct Dial(f32);

#[derive(Replicate, Default)]
struct Boiler {
    #[replicated(predicted)]
    dial: Interpolated<Dial>,
}

// With the cure, there is no error.
#[derive(NetValue, Clone, Default)]
struct CuredDial(f32);

impl Interpolate for CuredDial {
    fn interpolate(&self, to: &Self, t: f32) -> Self {
        Self(self.0.interpolate(&to.0, t))
    }
}

#[derive(Replicate, Default)]
struct CuredBoiler {
    #[replicated(predicted)]
    dial: Interpolated<CuredDial>,
}

fn main() {}
