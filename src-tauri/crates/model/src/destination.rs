//! Which addresses a webhook or a button may send to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Public,
    /// This machine or its network.
    Private,
    /// Link-local, where cloud machines keep their credentials, and addresses that name no one host.
    Forbidden,
}

/// The error is a sentence for people.
pub fn check(address: IpAddr, allow_private: bool) -> Result<(), String> {
    let class = match address {
        IpAddr::V4(address) => class_v4(address),
        IpAddr::V6(address) => class_v6(address),
    };
    match class {
        Class::Private if !allow_private => Err(format!(
            "{address} is on this machine or a private network. Turn on allow_private to send to it."
        )),
        Class::Forbidden => Err(format!(
            "{address} is a link-local, multicast or reserved address. Sconce never sends to one."
        )),
        Class::Public | Class::Private => Ok(()),
    }
}

fn class_v4(address: Ipv4Addr) -> Class {
    match address.octets() {
        [0 | 224.., ..] | [169, 254, ..] => Class::Forbidden,
        [10 | 127, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] => Class::Private,
        [192, 0, 0, _] | [198, 18 | 19, ..] => Class::Private,
        _ => Class::Public,
    }
}

fn class_v6(address: Ipv6Addr) -> Class {
    let wrapped = |high: u16, low: u16| class_v4(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        [0, 0, 0, 0, 0, 0, 0, 1] => Class::Private,
        // These lead to the IPv4 address inside them: mapped, compatible, NAT64 and 6to4.
        [0, 0, 0, 0, 0, 0 | 0xffff, high, low] | [0x64, 0xff9b, .., high, low] | [0x2002, high, low, ..] => {
            wrapped(high, low)
        }
        [0xfe80..=0xfebf | 0xff00.., ..] => Class::Forbidden,
        [0xfc00..=0xfdff | 0xfec0..=0xfeff, ..] => Class::Private,
        _ => Class::Public,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_addresses_need_the_switch_and_link_local_ones_never_pass() {
        let table = [
            (
                (true, true),
                "8.8.8.8 172.15.255.255 172.32.0.0 100.63.0.1 100.128.0.1 2606:4700::1 ::ffff:8.8.8.8",
            ),
            (
                (false, true),
                "127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.1 ::1 fc00::1 \
                 fd12::1 ::ffff:127.0.0.1 64:ff9b::10.0.0.1 2002:c0a8:101::1",
            ),
            (
                (false, false),
                "169.254.0.1 169.254.255.255 0.0.0.0 0.1.2.3 224.0.0.1 255.255.255.255 :: fe80::1 febf::1 \
                 ff02::1 ::ffff:169.254.0.1 64:ff9b::169.254.0.1",
            ),
        ];
        for (expected, addresses) in table {
            for address in addresses.split(' ') {
                let passes = |allow_private| check(address.parse().unwrap(), allow_private).is_ok();
                assert_eq!((passes(false), passes(true)), expected, "{address}");
            }
        }
    }
}
