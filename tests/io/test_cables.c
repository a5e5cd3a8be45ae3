/* Tests the import of cable lists, through the command line. */
#include "support/study.h"

#define HEADER "Source Device,Source Port,Destination Device,Destination Port,Speed,Length (m)\n"
#define ROWS                                                                                       \
    "n2,mlx5_0,leaf-a,Eth1/1,400G,2.5\nn2,mlx5_1,leaf-b,Eth1/1,400G,2.5\nn10,mlx5_0,leaf-a,Eth1/"  \
    "2,400G,2.5\nn10,mlx5_1,leaf-b,Eth1/2,400G,2.5\nleaf-a,Eth1/9,leaf-b,Eth1/9,800G,30\n"

static const char *imported(const char *csv)
{
    write_file("c.csv", csv);
    if (rocesim("import", "c.csv"))
        fail_msg("%s", read_file("err"));
    return read_file("out");
}

static const char *refused(const char *csv)
{
    write_file("c.csv", csv);
    assert_int_equal(rocesim("import", "c.csv"), 2);
    return read_file("err");
}

TEST(names_are_kept_in_the_results)
{
    write_file("c.csv", HEADER ROWS);
    assert_int_equal(rocesim("import", "c.csv", "-o", "c.yaml"), 0);
    assert_contains(read_file("err"), "2 devices, such as n2, are taken as hosts");
    const json_t *fabric = json_object_get(
        run_for_json("check", "c.yaml", "--set", "prices={copper: 1, optic: 10}"), "fabric");
    assert_near(number_at(fabric, "servers"), 2, 0);
    assert_near(number_at(fabric, "cost"), 4 + 20, 0);
    assert_refused("there is no traffic", "run", "c.yaml");
    write_file("job.yaml", "extends: c.yaml\nflows: [{from: 0, to: 3, size: 1MB}]\njobs: "
                           "[{collective: all-reduce, size: 1MB}]\n"
                           "faults: [{kind: slow-nic, node: N10/mlx5_1, rate: 50G}]");
    assert_string_equal(
        string_at(run_for_json("run", "job.yaml", "-o", "r.h5"), "findings.0.where.0"),
        "n10/mlx5_1");
    static char *const formats[] = {"nodes", "ports", "flows", "perfetto", "nccl-tests"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        assert_int_equal(rocesim("export", "r.h5", "--as", formats[i]), 0);
        assert_contains(read_file("out"), "n10/mlx5_1");
    }
}

TEST(the_way_it_was_saved_changes_nothing)
{
    const char *clean = imported(HEADER ROWS);
    assert_contains(clean, "{a: n2/mlx5_0, b: leaf-a, b_port: Eth1/1, rate: 400Gbps, cable: 2.5m}");
    assert_string_equal(
        imported(
            "\xef\xbb\xbfPod 1;;\r\n\r\nRack A;Device;Port;Peer Device;Peer Port;Speed "
            "(Gb/s);Length;Notes\r\n"
            "r1;leaf-b;Eth1/9;leaf-a;Eth1/9;800;30 m;\"two\r\nlines\"\r\n;;;;;;;\r\n"
            "r1; n10 ;mlx5_1;leaf-b;Eth1/2;400;2,5\r\nr1;leaf-a;Eth1/2;n10;mlx5_0;400GbE;250 cm\r\n"
            "r1;n2;mlx5_0;leaf-a;Eth1/1;400GBASE-DR4;2,5\r\nr1;n2;mlx5_1;leaf-b;Eth1/"
            "1;400;2,5\r\n"),
        clean);
    assert_string_equal(imported(HEADER ROWS "leaf-b,Eth1/9,leaf-a,Eth1/9,800G,30\n"), clean);
}

TEST(netbox_exports_are_read)
{
    const char *table = imported(
        "ID,Label,Termination A,Termination B,Device A,Device B,Rack A,Status,Type,Length\n"
        "1,,ens1f0,swp1,n1,tor,r1,Connected,CAT6,10 ft\n2,,ens1f0,swp2,n2,tor,r1,Planned,,3.048 m\n"
        "3,,PSU1,out1,n1,pdu,r1,Connected,Power,\n4,,ens1f1,swp3,n2,tor,r1,Decommissioning,,\n");
    assert_contains(read_file("err"), "no column of speeds");
    assert_contains(table, "{a: n2/ens1f0, b: tor, b_port: swp2, cable: 3.048m}");
    assert_string_equal(imported("side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,"
                                 "side_b_name,length,length_unit\n"
                                 "n1,dcim.interface,ens1f0,tor,dcim.interface,swp1,10,ft\nn2,dcim."
                                 "interface,ens1f0,tor,dcim.interface,swp2,10,ft\n"
                                 "n1,dcim.powerport,PSU1,pdu,dcim.poweroutlet,out1,,\n"),
                        table);
}

TEST(roles_tell_servers_storage_and_switches_apart)
{
    const char *yaml = imported(
        "A Device,A Role,A Port,Z Device,Z Role,Z Port,Speed\na,GPU server,p1,t,Leaf,eth1,400000\n"
        "b,GPU server,p1,t,Leaf,eth2,400000\nnas,Storage,p1,t,Leaf,eth3,100000\n");
    assert_contains(yaml, "gpu_names: [a/p1, b/p1]\n  storage_names: [nas]");
    assert_contains(yaml, "{a: nas, a_port: p1, b: t, b_port: eth3, rate: 100Gbps}");
    assert_contains(refused(HEADER "a,p1,t,p1,400G,1\n"), "has no servers");
}

TEST(ports_can_be_bonded_or_shared)
{
    write_file("c.csv", HEADER ROWS);
    for (int gpus = 1; gpus <= 4; gpus += 3) {
        assert_int_equal(rocesim("import", "c.csv", "--set",
                                 textf("topology.gpus_per_server=%d", gpus), "-o", "c.yaml"),
                         0);
        const json_t *run =
            run_for_json("run", "c.yaml", "--set", "jobs=[{collective: all-to-all, size: 1MB}]");
        assert_near(number_at(run, "fabric.gpus"), 2 * gpus, 0);
        assert_near(number_at(run, "fabric.host_ports"), 4, 0);
    }
    assert_refused("cannot be shared evenly by 3", "import", "c.csv", "--set",
                   "topology.gpus_per_server=3");
}

TEST(a_server_that_lacks_a_cable_keeps_its_rails)
{
    assert_contains(imported(HEADER ROWS "n11,mlx5_1,leaf-b,Eth1/3,400G,2\n"),
                    "n11/GPU0, n11/mlx5_1]");
    assert_contains(read_file("err"), "row 7: n11 has 1 ports, and n2 has 2");
}

TEST(mistakes_are_reported_by_row)
{
    const char *several =
        refused(HEADER ROWS "\nn3,mlx5_0,leaf-a,Eth1/3,fast,2\nn3,mlx5_1,LEAF-B,eth1/"
                            "1,400G,2\nn4,,leaf-a,Eth1/4,400G,2\n");
    assert_contains(several, "row 8: the speed 'fast' is unknown");
    assert_contains(several, "row 9: port eth1/1 of LEAF-B is used in row 3 too");
    assert_contains(several, "row 10: a device or a port is missing");
    assert_contains(
        refused(HEADER ROWS "n3,mlx5_0,leaf-a,Eth1/3,400G,2\nn3,mlx5_1,laef-b,Eth1/3,400G,2\n"),
        "row 8: n3 has no path from mlx5_1");
    assert_contains(
        refused(
            HEADER ROWS
            "n3,mlx5_0,leaf-a,Eth1/3,400G,2\nx,ib0,far,Eth1/1,400G,2\ny,ib0,far,Eth1/2,400G,2\n"),
        "row 9: y has no path");
    assert_contains(refused(HEADER ROWS "x,Eth1/1,y,Eth1/1,400G,2\n"),
                    "row 7: no host has a path to x");
    assert_contains(refused(HEADER ROWS "leaf-a,Eth1/7,leaf-a,Eth1/8,400G,2\n"),
                    "row 7: it joins leaf-a to itself");
    assert_contains(refused(HEADER ROWS "n3,mlx5_0,leaf-a,Eth1/3,400G,\"1,000\"\n"),
                    "row 7: the length '1,000'");
    assert_contains(refused(HEADER ROWS "\"n3,mlx5_0,leaf-a,Eth1/3,400G,2\n"),
                    "row 7: a quotation mark is never closed");
}

RUN_TESTS(CASE(names_are_kept_in_the_results), CASE(the_way_it_was_saved_changes_nothing),
          CASE(netbox_exports_are_read), CASE(roles_tell_servers_storage_and_switches_apart),
          CASE(ports_can_be_bonded_or_shared), CASE(a_server_that_lacks_a_cable_keeps_its_rails),
          CASE(mistakes_are_reported_by_row))
