//! Serves requests whose fields die at once, but for a few that an account keeps.

use gclab::{Array, ByteSize, Bytes, Gc, Mutator, Nil, OutOfMemory};

use crate::{Body, Checksum, Pair, PairFields, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "requests",
    summary: "most objects die young",
    size_means: "accounts",
    sizes: 1..=40_000_000,
    default_size: 500_000,
    small_size: 2000,
    benchmark_heap: ByteSize::mib(192),
    program: Body::Plain(|m, size, random| run(m, size, random, || ())),
};

gclab::record! {
    struct Account { profile: Option<Bytes>, last_request: Option<Pair> }
}

fn text(field: Gc<'_, Pair>) -> Gc<'_, Bytes> {
    field.first().cast().expect("a field starts with its text")
}

pub(crate) fn run(
    m: &mut Mutator,
    size: u32,
    mut random: Random,
    mut next_step: impl FnMut(),
) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let accounts = Array::<Option<Account>>::new(m, size as usize, Nil)?.root();
    for i in 0..size as usize {
        let s = m.scope()?;
        let account = Account::new_in(s, Nil, Nil)?;
        account.set_profile(Bytes::new_in(s, 64, 0)?);
        accounts.get(s).set(i, account);
    }
    for step in 0..10 * size {
        next_step();
        let (s, who, mut fields) = (m.scope()?, random.below(size), None);
        for n in (1..8 + random.below(16) + 1).rev() {
            let text = Bytes::new_in(s, 8 + random.below(32), 0)?;
            text.set(0, n as u8);
            fields = Some(Pair::new_in(s, text, fields)?);
        }
        let (mut total, mut next) = (0, fields);
        while let Some(field) = next {
            total += text(field).len() + usize::from(text(field).get(0));
            next = field.second().cast();
        }
        if step % 256 == 0 {
            let account = accounts.get(s).get(who).expect("every account is open");
            total += account.profile().expect("every account has a profile").len();
            total += account.last_request().map_or(0, |field| text(field).len());
            account.set_last_request(fields);
        }
        sum.fold(total as u64);
    }
    Ok(sum)
}
