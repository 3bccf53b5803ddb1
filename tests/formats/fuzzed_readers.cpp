#include "formats/fuzzed_readers.hpp"

#include <algorithm>
#include <filesystem>

#include "base/files.hpp"
#include "conflict/readers.hpp"
#include "dem/lammps_data.hpp"
#include "dem/setup.hpp"
#include "driver/tuning.hpp"
#include "formats/format.hpp"
#include "formats/gzip.hpp"
#include "gpr/model.hpp"
#include "ldpc/code.hpp"
#include "ldpc/frames.hpp"
#include "linpack/input.hpp"
#include "mcml/input.hpp"
#include "p192/cavp.hpp"
#include "radiation/model.hpp"
#include "raytrace/mesh.hpp"
#include "reports/reports.hpp"
#include "vd/envi.hpp"
#include "volume/inputs.hpp"
#include "wsn/files.hpp"

#ifdef TREADLE_HAS_QUERY
#include "query/binding.hpp"
#include "query/plan.hpp"
#endif

namespace treadle::formats {
namespace {

using Path = const std::string&;
using Readers = std::vector<FuzzedReader>;

std::string text_at(Path path) { return read_file(path, 1 << 20); }

std::string shipped(Path path) { return text_at(TREADLE_SOURCE_DIR "/" + path); }

std::vector<std::string> images_ending(std::string_view extension) {
  std::vector<std::string> images;
  for (const auto& entry :
       std::filesystem::directory_iterator(TREADLE_SOURCE_DIR "/tests/formats/images")) {
    if (entry.path().extension() == extension) images.push_back(text_at(entry.path()));
  }
  std::ranges::sort(images);
  return images;
}

auto loader(const Type& type) {
  return [type](Path path) { load(path, type); };
}

Type any_array(std::size_t rank) {
  return {.kind = Type::Kind::parameter, .shape = Shape(rank, any_size), .name = "T"};
}

std::string npy_of(const std::string& fields, std::size_t bytes) {
  const std::string header = "{" + fields + "}\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(bytes, '\1');
}

void add_arrays(Readers& readers, Path folder) {
  const Type real = Type::of(Scalar::f64);
  const Type bodies{.shape = {any_size},
                    .field_names = {"id", "at", "z"},
                    .fields = {Type::of(Scalar::u8), Type::of(Scalar::f32, {2}),
                               Type::complex_of(Scalar::f64, {})}};
  const Type entries{
      .shape = {any_size}, .field_names = {"row", "column", "value"}, .fields = {real, real, real}};
  const std::string nrrd =
      "NRRD0004\n# a note\ntype: short\ndimension: 3\nsizes: 2 1 2\nendian: big\n";
  write_file(folder + "/samples.raw", "a title\n12345678");
  readers.insert(
      readers.end(),
      {
          {"matrix.csv",
           {"Title\na,b\n1,2.5\n-3e2,nan\n", "sep=;\r\n# x;y\r\n\"0,5\";1\r\n\r\n2;3;\r\n",
            "1 2\r3 4"},
           loader(any_array(2))},
          {"structs.csv",
           {"ID,at[0],at[1],z.re,z.im,name\n1,2,3,4,5,\"a \"\"b\"\"\"\n"},
           loader(bodies)},
          {"complex.csv",
           {"1.5-2i\n(3+4j)\n7\n", "re\tim\n1\t2\n"},
           loader(Type::complex_of(Scalar::f32, {any_size}))},
          {"packed.csv.gz", {gzip("1,2\n") + gzip("3,4\n")}, loader(any_array(2))},
          {"structs.json",
           {R"([{"id": 1, "at": [2e0, "nan"], "z": [3, -4]}, [2, [0, 1], 5]])"},
           loader(bodies)},
          {"matrix.json",
           {"[[1, 2], [3, 18446744073709551615]]", "[[true], [false]]"},
           loader(any_array(2))},
          {"matrix.npy",
           {npy_of("'descr': '>f2', 'fortran_order': True, 'shape': (2, 3), ", 12),
            npy_of("'descr': '<c8', 'fortran_order': False, 'shape': (1L, 2L)", 16),
            npy_of("'descr': '|b1', 'fortran_order': True, 'shape': (0, 3)", 0)},
           loader(Type::complex_of(Scalar::f64, {any_size, any_size}))},
          {"entries.mtx",
           {"%%MatrixMarket matrix coordinate real symmetric\n% a note\n3 3 3\n3 1 1.5D0\n1 1 2\n3 "
            "1 4\n",
            "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n"},
           loader(entries)},
          {"volume.nrrd",
           {nrrd + "encoding: ascii\nspace: RAS\nspace directions: (1,0,0) (0,2,0) (0,0,3)\nspace "
                   "origin: (0,0,0)\n\n1 2 3 4\n",
            nrrd + "encoding: gzip\nspacings: 1 2 nan\n\n" + gzip("12345678"),
            nrrd + "encoding: raw\nline skip: 1\nbyte skip: -1\ndata file: samples.raw\n"},
           [](Path path) { volume::scan_of(volume::read_volume(path), {}, path); }},
      });
}

void add_images(Readers& readers) {
  const auto read = loader(any_array(3));
  readers.push_back({"image.png", images_ending(".png"), read});
#ifdef TREADLE_HAS_JPEG
  readers.push_back({"image.jpg", images_ending(".jpg"), read});
#endif
#ifdef TREADLE_HAS_TIFF
  readers.push_back({"image.tif", images_ending(".tif"), read});
#endif
#ifdef TREADLE_HAS_BMP
  readers.push_back({"image.bmp", images_ending(".bmp"), read});
#endif
#ifdef TREADLE_HAS_PNM
  readers.push_back({"image.ppm",
                     {"P2\n# a note\n2 2 999\n1 2 3 4", "P6 2 1 255\nabcdef", "P4 9 1\nab",
                      "P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nENDHDR\nab"},
                     read});
#endif
}

void add_scenarios(Readers& readers, Path folder) {
  using harness::Scenario;
  const std::string spheres = shipped("tests/applications/data/dem/oblique.data");
  const std::string gains = "gain 0 1 -60.5\n1 0 -61 # back\nnoise 0 -98 2\nnoise 1 -97 0\n";
  const std::string positions = "id,x,y,z\n4,0,0,1\n2,10.5,3,1\n";
  const std::string trace = "-98\n-91.5\n";
  write_file(folder + "/beads.data", spheres);
  write_file(folder + "/links.txt", gains);
  write_file(folder + "/nodes.csv", positions);
  write_file(folder + "/noise.txt", trace);
  readers.insert(
      readers.end(),
      {
          {"dem.json",
           {R"({"spheres": "beads.data", "gravity": [0, 0, -9.81], "duration": 0.2, // a note
          "walls": ["zlo", {"normal": [1, 0, 0], "point": [-1, 0, 0], "friction": 0}], "frames": 3,
          "material": {"youngs_modulus": 5e9, "poissons_ratio": 0.3, "restitution": 0.5, "friction": 0.5}})"},
           [](Path path) { dem::read_setup(Scenario::read(path)); }},
          {"lammps.data", {spheres}, dem::read_lammps_data},
          {"radiation.json",
           {R"({"domain": {"low": [-1, -1, 0], "high": [1, 1, 4], "cells": [2, 2, 2]},
          "walls": {"all": {"temperature": 300}, "x_low": "mirror"}, "gas": {"absorption": 0.1},
          "zones": [{"shape": "sphere", "centre": [0, 0, 1], "diameter": 1, "absorption": 1, "temperature": 900}],
          "fire": {"base": [0, 0, 0], "diameter": 1, "heat_release": 250, "radiative_fraction": 0.2, "temperature": [[0, 900], [1, 1200]]},
          "gauges": [{"name": "a", "position": [1, 0, 1], "normal": [-1, 0, 0], "measured": [2, 1]}]})"},
           [](Path path) {
             const Scenario scenario = Scenario::read(path);
             const radiation::Model model(scenario);
           }},
          {"wsn.json",
           {R"({"gains": "links.txt", "duty": 0.5, "slots": 9, "reception": "tossim"})",
            R"({"nodes": "nodes.csv", "noise": {"trace": "noise.txt"}, "duty": 0.5, "slots": 9,
          "path_loss": {"loss_db": 55, "distance": 1, "exponent": 3.3, "shadowing_db": 4}})"},
           [](Path path) { wsn::read_network(Scenario::read(path)); }},
          {"gains.txt",
           {gains},
           [](Path path) {
             wsn::Network network;
             wsn::read_gains(path, network);
           }},
          {"positions.csv", {positions, "0 0\n3 4\n"}, wsn::read_positions},
          {"trace.txt", {trace}, wsn::read_trace},
      });
}

void add_applications(Readers& readers, Path folder) {
  const std::string mesh =
      "mtllib paint.mtl\nv 0 0 0\nv 2 0 0\nv 1 1 0\nv 2 2 0\nv 0 2 0\nvn 0 0 1\nusemtl a b\nf 1//1 "
      "2/1/1 \\\n3 -2 -1\nl 1 2\n";
  const std::string library =
      "newmtl a b\nKd 0.5\nKs 1 1 1\nKe 0 0 2\nNi 1.5\nillum 3\nmap_Kd a.png\n";
  write_file(folder + "/paint.mtl", library);
  write_file(folder + "/cube.img", std::string(2 + 2 * 3 * 2 * 2, '\1'));
  const conflict::Outlook outlook{.seconds = 1200};
  readers.insert(
      readers.end(),
      {
          {"skin.mci",
           {shipped("tests/mcml/data/10_multirun.mci")},
           [](Path path) { mcml::parse_input(text_at(path), path); }},
          {"HPL.dat",
           {"title\n\nHPL.out\n6\n2 sizes\n10 20\n1\n4 NBs\n0\n1\n1\n1\n16.0\n"},
           linpack::read_hpl_dat},
          {"cube.hdr",
           {"ENVI\nsamples = 2\nlines = 3\nbands = 2\nheader offset = 2\ndata type = 12\n; a "
            "note\ninterleave = bil\nbyte order = 1\nbbl = {1,\n0}\ndata ignore value = 0\n"},
           vd::read_envi},
          {"mesh.obj", {mesh}, [](Path path) { raytrace::parse_obj(text_at(path), path); }},
          {"library.mtl",
           {library},
           [](Path path) { raytrace::parse_obj("mtllib library.mtl\nv 0 0 0\nf 1 1 1\n", path); }},
          {"pipes.in",
           {shipped("apps/gpr/pipes.in") +
            "#pml_cells: 5\n#sphere: 1 0.3 0 0.1 pec n\n#rx_array: 0.3 0.6 0 0.5 0.6 0 0.1 0 0\n"},
           [](Path path) { gpr::read_model(text_at(path), path); }},
          {"plans.csv",
           {"callsign,time,lat,lon,altitude\nA,2024-03-01T14:05:30Z,52,4,FL350\nA,2024-03-01 "
            "15:15+01:00,52.5,5,35000\n",
            "Title\nid;time_min;x;y;fl\nB;0;0;0;350\nB;10,5;80;0;350\n"},
           [=](Path path) { conflict::read_table(text_at(path), path, outlook); }},
          {"flights.scn",
           {"00:00:00>DEFWPT P,N52'30'00\",E5\n00:00:00>CRE A,B744,52,4,90,FL350,M.78 # a "
            "note\n00:00:10>A ADDWPT P,FL300,250;DEST A 53 6\n"
            "00:01:00>VNAV A ON\n00:09:00>ALT A 9000 2000\n00:10:00>HDG A 270T;SPD A 200;VS A "
            "500\n00:11:00>MOVE A 50 3 100\n00:12:00>DEL A\n"},
           [=](Path path) { conflict::read_bluesky(text_at(path), path, outlook, false); }},
          {"code.alist",
           {"3 2\n2 2\n1 2 1\n2 2\n1 0\n1 2\n2 0\n1 2\n2 3\n"},
           [](Path path) { ldpc::graph_of(ldpc::read_alist(path)); }},
          {"ratios.npy",
           {npy_of("'descr': '<i2', 'fortran_order': False, 'shape': (2, 3)", 12)},
           [](Path path) { ldpc::read_ratios(path, 3); }},
          {"ratios.f32", {"abcdefghijkl"}, [](Path path) { ldpc::read_ratios(path, 3); }},
          {"transfer.csv",
           {"value,red,green,blue,opacity\n-5,0,0,0,0\n300,1,0.5,1,1\n"},
           volume::read_points},
          {"numbers.csv",
           {"k,x\n0x1F,ffffffff00000000ffffffff\n2,3\n"},
           [](Path path) { p192::read_batch(path, p192::limbs); }},
          {"cavp.txt",
           {"[P-192]\nCOUNT = 0\nQCAVSx = 1\nQCAVSy = 2\ndIUT = 3\nQIUTx = 4\nQIUTy = 5\nZIUT = "
            "6\n[P-224]\n"},
           p192::read_cavp},
          {"a.tuning.json",
           {R"({"version": 1, "results": [{"function": "f", "device": "d", "kind": "cuda", "sizes": {"n": 8}, "choices": {"a": "b", "c": 2}, "seconds": 0.5}]})"},
           [](Path path) {
             driver::Tuning::read(path).find("f", "d", {{"n", 9}});
           }},
          {"profile.json", {shipped("tests/reports/version1.json")}, reports::read_profile},
      });
}

#ifdef TREADLE_HAS_QUERY
void plan_query(const std::string& sql, const std::string& csv, Path path) try {
  query::Select select = query::parse(sql);
  query::Tables tables;
  query::Table& table = tables.emplace("t", query::CsvFile(csv, path, 0)).first->second;
  const std::vector<query::Table*> sources = query::bind_names(select, tables);
  table.load({"NA"});
  static const Device device = Device::open("ref");
  query::plan_of(select, sources, device);
} catch (const Error& cause) {
  throw Error(path + ": " + cause.what());
}

void add_query(Readers& readers) {
  const std::string csv =
      "i,m,f,d,s,b\n1,2.50,1e3,2024-02-29,\"a,\"\"b\",true\n-9000000000,NA,,1999/1/2,c,false\n";
  readers.push_back({"table.csv", {csv, "sep=;\r\nx;y\r\n1,5;007\r\n"}, [](Path path) {
                       plan_query("SELECT * FROM t", text_at(path), path);
                     }});
  readers.push_back(
      {"query.sql",
       {"SELECT s, sum(m * i) / count(DISTINCT d) AS r, max(f) FROM t WHERE i NOT IN (1, -2, NULL) "
        "OR NOT b GROUP BY 1 HAVING avg(m) > 0.5 ORDER BY r DESC NULLS FIRST LIMIT 3 OFFSET 1",
        "SELECT DISTINCT u.*, CASE t.s WHEN 'a' THEN round(t.m, 1) ELSE nullif(t.i % 7, 0) END "
        "FROM t LEFT JOIN t u USING (d) JOIN t v ON v.s = u.s AND v.i < t.f",
        "SELECT extract(year FROM d - 3), abs(-m)::double, coalesce(s, 'z') FROM t WHERE d BETWEEN "
        "'2000-01-01' AND DATE '2001-01-31' + INTERVAL '1' MONTH"},
       [=](Path path) { plan_query(text_at(path), csv, path); }});
}
#endif

}  // namespace

std::vector<FuzzedReader> fuzzed_readers(const std::string& folder) {
  Readers readers;
  add_arrays(readers, folder);
  add_images(readers);
  add_scenarios(readers, folder);
  add_applications(readers, folder);
#ifdef TREADLE_HAS_QUERY
  add_query(readers);
#endif
  return readers;
}

}  // namespace treadle::formats
