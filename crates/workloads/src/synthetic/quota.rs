//! Giving one of two kinds of object its share, with no random draws.

/// Says whose turn it is, so that one kind gets a share of some amount, such as the bytes allocated.
///
/// Drawing each turn at random would give a share of the turns. Where the two kinds differ in size,
/// that is not a share of the bytes.
#[derive(Clone)]
pub(super) struct Quota {
    share: f64,
    /// How far the kind is behind its share.
    credit: f64,
    /// The credit that pays for one run of turns.
    run_credit: f64,
    is_due: bool,
}

impl Quota {
    /// The kind gets `share` of the amount, at least `run` of it at a time.
    pub(super) fn new(share: f64, run: u64) -> Quota {
        Quota { share, credit: 0.0, run_credit: (1.0 - share) * run as f64, is_due: share == 1.0 }
    }

    /// Whether the next turn is the kind's.
    pub(super) fn is_due(&self) -> bool {
        self.is_due
    }

    /// Ends a turn, which took `amount`.
    pub(super) fn record(&mut self, amount: u32) {
        if self.is_due {
            self.credit -= (1.0 - self.share) * f64::from(amount);
            self.is_due = self.credit >= 0.0;
        } else {
            self.credit += self.share * f64::from(amount);
            self.is_due = self.credit > self.run_credit;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each turn: `x` for the kind, whose turns take `amount`, and `.` for one of 1.
    fn turns(mut quota: Quota, amount: u32, count: usize) -> String {
        let turn = |_| {
            let is_due = quota.is_due();
            quota.record(if is_due { amount } else { 1 });
            if is_due { 'x' } else { '.' }
        };
        (0..count).map(turn).collect()
    }

    #[test]
    fn the_share_is_of_the_amount_and_not_of_the_turns() {
        assert_eq!(turns(Quota::new(0.25, 0), 1, 10), ".x...x...x");
        assert_eq!(turns(Quota::new(0.5, 0), 3, 10), ".x...x...x");
    }

    #[test]
    fn a_run_keeps_the_turns_together() {
        assert_eq!(turns(Quota::new(0.5, 3), 1, 15), "....xxxxx.....x");
    }

    #[test]
    fn a_share_of_none_or_of_all_has_no_exception() {
        assert_eq!(turns(Quota::new(0.0, 0), 1, 4), "....");
        assert_eq!(turns(Quota::new(1.0, 9), 1, 4), "xxxx");
    }
}
